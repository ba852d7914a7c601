#include "launcher/experiments/timer_values.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "trace/script.h"

namespace gputrace {
namespace {

struct Span {
  std::size_t start = 0;
  Nanos length = 0;
};
/// By the positions of their stops.
using Spans = std::unordered_map<std::size_t, Span>;

/// Moves some values so that the spans get their lengths, and no chain runs backwards. `order` has
/// their positions, and `chain_of` gives each one's chain.
void retime(std::vector<std::int64_t>& values, std::span<const std::size_t> order,
            const auto& chain_of, const Spans& spans) {
  const std::vector<std::int64_t> old = values;
  std::map<decltype(chain_of(0)), std::vector<std::size_t>> chains;
  for (const std::size_t i : order) {
    std::vector<std::size_t>& chain = chains[chain_of(i)];
    const auto span = spans.find(i);
    std::int64_t& value = values[i];
    if (span != spans.end()) {
      value = values[span->second.start] + span->second.length;
    } else if (!chain.empty()) {
      value += values[chain.back()] - old[chain.back()];
    }
    // Keep whole microseconds if the recorded value had them.
    if (old[i] % 1000 == 0) value = (value + 500) / 1000 * 1000;
    // If a run gets shorter, clamp the reads within it to its new stop. Otherwise they may delay
    // the stop.
    if (span != spans.end() && span->second.length < old[i] - old[span->second.start]) {
      for (auto inner = chain.rbegin();
           inner != chain.rend() && values[*inner] > value && old[*inner] > old[span->second.start];
           ++inner)
        values[*inner] = value;
    }
    if (!chain.empty()) value = std::max(value, values[chain.back()]);
    chain.push_back(i);
  }
}

/// Gives each failed read a value, from the other end of its run. Runs in which both reads failed
/// are placed one after another.
void fill_in(const std::map<std::size_t, Span>& failed, const Timeline& timeline,
             std::vector<std::int64_t>& timestamps) {
  std::int64_t latest = 1'000'000'000'000;
  for (std::size_t i = 0; i < timestamps.size(); ++i) {
    if (!timeline.timestamps[i].has_failed) latest = std::max(latest, timestamps[i]);
  }
  for (const auto& [stop, span] : failed) {
    const bool has_stop = !timeline.timestamps[stop].has_failed;
    if (timeline.timestamps[span.start].has_failed)
      timestamps[span.start] = has_stop ? timestamps[stop] - span.length : latest;
    if (!has_stop) timestamps[stop] = timestamps[span.start] + span.length;
    latest = std::max(latest, timestamps[stop]);
  }
}

std::size_t position_in(const auto& all, const auto* one) {
  return static_cast<std::size_t>(one - all.data());
}

/// Whether the user's code reads this site. A read is mistaken for a log's if a library formats the
/// same second as a date, but only a real log has nothing but such reads.
bool is_read_by_the_user(const ClockSite& site) {
  return site.is_direct || (site.stack->frames().front().is_user_code() &&
                            std::ranges::any_of(site.reads, [](const ClockRead* read) {
                              return (read->flags & trace::clock_flag::incidental) == 0;
                            }));
}

}  // namespace

TimerValues::TimerValues(const Discovery& process, std::span<const Candidate* const> timers)
    : is_replayed(process.timeline.clock_reads.size()), process_(process) {
  const Timeline& timeline = process.timeline;
  std::set<const ClockSite*> used;
  for (const Candidate* timer : timers) used.insert({timer->start, timer->stop});
  for (const ClockSite& site : process.sites) {
    if (!used.contains(&site) && !is_read_by_the_user(site)) continue;
    for (const ClockRead* read : site.reads)
      is_replayed[position_in(timeline.clock_reads, read)] =
          read->clock >= 0 && read->clock < trace::replayed_clocks;
  }
  for (const ClockRead& read : timeline.clock_reads) clocks.push_back(read.value);
  for (const DeviceTimestamp& read : timeline.timestamps) timestamps.push_back(read.value);
  for (const Reading& reading : timeline.readings)
    intervals.push_back(static_cast<float>(reading.milliseconds));
}

Lengths TimerValues::lengths_of(const Candidate& timer) const {
  const Timeline& timeline = process_.timeline;
  Lengths found{&timer};
  for (const auto& [start, stop] : timer.reads)
    found.milliseconds.push_back(to_ms(clocks[position_in(timeline.clock_reads, stop)] -
                                       clocks[position_in(timeline.clock_reads, start)]));
  for (const Run& run : timer.event_runs) {
    if (run.reading->api == Api::cuda) {
      found.milliseconds.push_back(intervals[position_in(timeline.readings, run.reading)]);
      continue;
    }
    // What a failed read has left may be anything, so the difference may wrap around.
    const auto [start, stop] = run.reading->timestamps;
    found.milliseconds.push_back(
        to_ms(static_cast<Nanos>(static_cast<std::uint64_t>(timestamps[stop]) -
                                 static_cast<std::uint64_t>(timestamps[start]))));
  }
  return found;
}

void TimerValues::set(std::span<const Lengths> all) {
  const Timeline& timeline = process_.timeline;
  Spans on_host;
  Spans on_device;
  for (const auto& [timer, milliseconds] : all) {
    for (std::size_t i = 0; i < milliseconds.size(); ++i) {
      if (!std::isfinite(milliseconds[i])) continue;
      const Nanos length = std::llround(std::clamp(milliseconds[i], 0.0, 1e11) * 1e6);
      if (!timer->reads.empty()) {
        const auto [start, stop] = timer->reads[i];
        on_host[position_in(timeline.clock_reads, stop)] = {
            position_in(timeline.clock_reads, start), length};
      } else if (const Reading& reading = *timer->event_runs[i].reading; reading.api == Api::cuda) {
        intervals[position_in(timeline.readings, &reading)] = static_cast<float>(milliseconds[i]);
      } else if (reading.timestamps[0] != reading.timestamps[1]) {
        on_device[reading.timestamps[1]] = {reading.timestamps[0], length};
      }
    }
  }

  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    if (is_replayed[i]) order.push_back(i);
  }
  retime(
      clocks, order,
      [&](std::size_t i) {
        return std::pair(timeline.clock_reads[i].thread, timeline.clock_reads[i].clock);
      },
      on_host);

  const auto has_failed = [&](std::size_t i) { return timeline.timestamps[i].has_failed; };
  order.clear();
  for (std::size_t i = 0; i < timestamps.size(); ++i) {
    if (!has_failed(i)) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return timestamps[i]; });
  std::map<std::size_t, Span> failed;
  std::erase_if(on_device, [&](const auto& span) {
    return (has_failed(span.first) || has_failed(span.second.start)) && failed.insert(span).second;
  });
  retime(timestamps, order, [](std::size_t) { return 0; }, on_device);
  fill_in(failed, timeline, timestamps);
}

}  // namespace gputrace
