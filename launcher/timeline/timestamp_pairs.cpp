#include "launcher/timeline/timestamp_pairs.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

namespace gputrace {
namespace {

using trace::Timestamp;
using Read = TimestampRead;
/// The mark is part of the key because handles are reused.
using Command = std::pair<const Mark*, trace::Handle>;
/// One thread's reads of one command, by Timestamp.
using Visit = std::array<const Read*, 4>;

Command command_of(const Read& read) { return {read.reading.stop.mark, read.event}; }
bool succeeded(const Read& read) { return read.reading.result == Reading::Result::ok; }

double difference_ms(const Read& start, const Read& stop) {
  return to_ms(static_cast<Nanos>(stop.value - start.value));
}

const EventState& place_of(const Read& read) {
  return read.timestamp == Timestamp::ended ? read.reading.stop : read.reading.start;
}

/// Leaves out the failed reads that were tried again with success.
std::vector<const Read*> final_reads(std::span<const Read> reads) {
  std::set<std::pair<Command, Timestamp>> failed;
  for (const Read& read : reads) {
    if (!succeeded(read)) failed.emplace(command_of(read), read.timestamp);
  }
  std::vector<const Read*> kept;
  for (std::size_t i = reads.size(); i-- > 0;) {
    const std::pair key(command_of(reads[i]), reads[i].timestamp);
    if (succeeded(reads[i])) failed.erase(key);
    if (succeeded(reads[i]) || failed.contains(key)) kept.push_back(&reads[i]);
  }
  std::ranges::reverse(kept);
  return kept;
}

class Pairing {
 public:
  Pairing(std::span<const Read> all, Timeline& timeline)
      : all_(all), timeline_(timeline), positions_(all.size()) {}

  void take(const Read& read) {
    position_of(read) = static_cast<std::uint32_t>(timeline_.timestamps.size());
    timeline_.timestamps.push_back({read.reading.time, static_cast<std::int64_t>(read.value),
                                    read.reading.stack, read.reading.thread, !succeeded(read)});
    Visit& visit = visits_[{read.reading.thread, command_of(read)}];
    const auto slot = static_cast<std::size_t>(read.timestamp);
    if (visit.at(slot) != nullptr) close(std::exchange(visit, {}));
    visit.at(slot) = &read;
  }

  void finish() {
    std::vector<Visit> open;
    open.reserve(visits_.size());
    for (const auto& [key, visit] : visits_) open.push_back(visit);
    std::ranges::sort(open, {}, [](const Visit& visit) { return std::ranges::max(visit); });
    for (const Visit& visit : open) close(visit);
    pair_across_commands();
  }

 private:
  std::uint32_t& position_of(const Read& read) {
    return positions_[static_cast<std::size_t>(&read - all_.data())];
  }

  /// The timer is taken to be the shortest interval read that ends at the command's END.
  void close(const Visit& visit) {
    std::vector<const Read*> reads;
    std::ranges::copy_if(visit, std::back_inserter(reads),
                         [](const Read* read) { return read != nullptr; });
    if (reads.size() == 1) return singles_.push_back(reads.front());
    const Read& start = *reads[reads.size() - 2];
    const Read& stop = *reads.back();
    if (stop.timestamp == Timestamp::ended || !succeeded(start) || !succeeded(stop)) {
      add(start, stop, start.reading.start, stop.reading.stop);
    }
    for (std::size_t last = 1; last < reads.size(); ++last) {
      for (const Read* first : std::span(reads).first(last)) {
        const bool is_timer = first == &start && stop.timestamp == Timestamp::ended;
        if (is_timer || !succeeded(*first) || !succeeded(*reads[last])) continue;
        timeline_.untimed_intervals[{first->timestamp, reads[last]->timestamp}].push_back(
            difference_ms(*first, *reads[last]));
      }
    }
  }

  /// As in END of the last command less START of the first. A loop that reads one timestamp of each
  /// command makes no such pairs.
  void pair_across_commands() {
    std::ranges::sort(singles_, {},
                      [](const Read* read) { return std::pair(read->reading.thread, read); });
    for (std::size_t i = 0; i < singles_.size(); ++i) {
      const Read* start = singles_[i];
      const Read* stop = i + 1 < singles_.size() ? singles_[i + 1] : start;
      const bool is_pair =
          start->reading.thread == stop->reading.thread &&
          command_of(*start) != command_of(*stop) &&
          (start->timestamp != stop->timestamp || start->reading.stack != stop->reading.stack) &&
          place_of(*start).is_recorded() && place_of(*stop).is_recorded();
      if (is_pair) {
        const bool is_reversed = succeeded(*start) && succeeded(*stop)
                                     ? difference_ms(*start, *stop) < 0
                                     : place_of(*stop).mark->placed < place_of(*start).mark->placed;
        if (is_reversed) std::swap(start, stop);
        add(*start, *stop, place_of(*start), place_of(*stop));
        ++i;
      } else if (!succeeded(*start)) {
        timeline_.readings.emplace_back(start->reading).timestamps.fill(position_of(*start));
      }
    }
  }

  /// The reading gets the time of the earlier read, since that one needed the wait, and the stack
  /// of the later read.
  void add(const Read& start, const Read& stop, EventState from, EventState to) {
    const auto [earlier, later] = std::minmax({&start, &stop});
    Reading reading = (succeeded(*earlier) ? later : earlier)->reading;
    reading.time = earlier->reading.time;
    reading.stack = later->reading.stack;
    reading.start = from;
    reading.stop = to;
    reading.milliseconds = difference_ms(start, stop);
    reading.timestamps = {position_of(start), position_of(stop)};
    timeline_.readings.push_back(reading);
  }

  std::span<const Read> all_;
  Timeline& timeline_;
  /// In Timeline::timestamps, for each of all the reads.
  std::vector<std::uint32_t> positions_;
  std::map<std::pair<std::uint32_t, Command>, Visit> visits_;
  std::vector<const Read*> singles_;
};

}  // namespace

void pair_timestamps(std::span<const TimestampRead> reads, Timeline& timeline) {
  if (reads.empty()) return;
  timeline.readings.reserve(timeline.readings.size() + reads.size() / 2);
  Pairing pairing(reads, timeline);
  const Read* first = nullptr;
  const Read* last = nullptr;
  for (const Read* read : final_reads(reads)) {
    pairing.take(*read);
    if (!succeeded(*read)) continue;
    if (first == nullptr || read->value < first->value) first = read;
    if (last == nullptr || read->value > last->value) last = read;
  }
  pairing.finish();
  std::ranges::stable_sort(timeline.readings, {}, &Reading::time);
  // From the first timestamp of all to the last.
  if (first != last) {
    timeline.untimed_intervals[{Timestamp::ended, Timestamp::ended}] = {
        difference_ms(*first, *last)};
  }
}

}  // namespace gputrace
