#include "launcher/timers/discover/clock_pairs.h"

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <memory_resource>
#include <optional>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "launcher/support/words.h"
#include "launcher/timers/discover/library_timers.h"
#include "launcher/timers/discover/one_line.h"
#include "launcher/timers/discover/thread_lanes.h"

namespace gputrace {
namespace {

namespace clock_flag = trace::clock_flag;
using Shape = Candidate::Shape;

/// How many of the most recently read places can start an interval. The user's first few always
/// can.
constexpr std::size_t most_direct_starts = 24;
constexpr std::size_t most_indirect_starts = 4;
constexpr std::size_t first_starts = 4;
/// The same for places on other threads, and how many such pairs a process may have.
constexpr std::size_t most_foreign_starts = 4;
constexpr std::size_t most_foreign_pairs = 256;
/// Once a process has this many pairs, a new one must be of two reads with no other between.
constexpr std::size_t most_distant_pairs = 50'000;
/// A running total that is read more often than this is a polling loop.
constexpr std::size_t longest_running_total = 20'000;

/// Reads are paired only with others of their own kind.
enum class Reader : std::uint8_t { library, harness, user };

Reader reader_of(const ClockSite& site) {
  if (site.harness != nullptr) return Reader::harness;
  return site.is_direct ? Reader::user : Reader::library;
}

/// Whether the frames between the user's code and the read are all clock functions, and not a timed
/// wait or a logger.
bool is_direct(const Stack& stack) {
  for (const Location& frame : stack.frames()) {
    if (frame.is_user_code()) return true;
    if (frame.is_python || frame.is_cuda_runtime() ||
        !mentions(words_of(frame.short_function()),
                  {"now", "wtime", "clock", "tick", "gettime", "get time", "time"}) ||
        mentions(frame.short_function(), {"wait", "timed", "sleep"})) {
      return false;
    }
  }
  return false;
}

Sample sample_between(const ClockRead& start, const ClockRead& stop) {
  return {to_ms(stop.value - start.value), {start.next_work, stop.next_work}};
}

class PairFinder {
 public:
  explicit PairFinder(Discovery& found) : timeline_(found.timeline), found_(found) {}

  void find() {
    for (const ClockRead& read : timeline_.clock_reads) last_reads_[read.thread] = read.time;
    std::vector<ClockSite*> sites;
    sites.reserve(timeline_.clock_reads.size());
    for (const ClockRead& read : timeline_.clock_reads) sites.push_back(&site_of(read));
    split_one_line_timers(sites);
    for (std::size_t i = 0; i < sites.size(); ++i) add(timeline_.clock_reads[i], *sites[i]);
  }

 private:
  /// The places at which one lane has read one clock, the latest first.
  struct History {
    std::list<const ClockSite*> recent;
    std::vector<const ClockSite*> first;
  };

  std::uint32_t lane_of(const ClockRead& read) {
    return lanes_.lane_of(read.thread, read.stack, read.time, last_reads_[read.thread]);
  }

  ClockSite& site_of(const ClockRead& read) {
    ClockSite*& site = by_stack_[{read.stack, lane_of(read), read.clock}];
    if (site == nullptr) {
      // The compiler may copy a call, as when it unrolls a loop. A process that never used the GPU
      // is not worth reading symbols for.
      const bool uses_gpu = !timeline_.threads.empty();
      ClockSite*& same =
          uses_gpu ? by_lines_[{read.stack->key(), lane_of(read), read.clock}] : site;
      if (same == nullptr) {
        same = &found_.sites.emplace_back(
            ClockSite{.stack = read.stack, .is_direct = uses_gpu && is_direct(*read.stack)});
        if (uses_gpu) {
          find_harness(*same, (read.flags & clock_flag::cpu_time) != 0);
          add_harnesses(*read.stack, found_.harnesses);
        }
      }
      site = same;
    }
    site->reads.push_back(&read);
    if ((read.flags & clock_flag::incidental) != 0) site->is_direct = false;
    return *site;
  }

  /// Where one line both starts and stops a timer, moves every second read to a new stop site.
  void split_one_line_timers(std::span<ClockSite*> sites) {
    for (std::size_t count = found_.sites.size(); count-- > 0;) {
      ClockSite& start = found_.sites[count];
      std::optional<Stack> line = reader_of(start) == Reader::user
                                      ? line_that_times_itself(start.reads, timeline_)
                                      : std::nullopt;
      if (!line) continue;
      start.stack = &found_.lines.emplace_back(std::move(*line));
      const std::vector<const ClockRead*> reads = std::exchange(start.reads, {});
      ClockSite& stop = found_.sites.emplace_back(start);
      for (std::size_t i = 0; i < reads.size(); ++i) {
        ClockSite& site = i % 2 == 0 ? start : stop;
        site.reads.push_back(reads[i]);
        sites[static_cast<std::size_t>(reads[i] - timeline_.clock_reads.data())] = &site;
      }
    }
  }

  void add(const ClockRead& read, const ClockSite& site) {
    History& history = histories_[{lane_of(read), read.clock, reader_of(site)}];
    bool is_adjacent = true;
    // Pair only with places read since this site's last read, so that an interval never contains
    // another read of its stop.
    for (const ClockSite* start : history.recent) {
      if (start != &site || (read.flags & clock_flag::follows_omitted) == 0)
        add_sample(*start, site, read, is_adjacent);
      is_adjacent = false;
      if (start == &site) break;
    }
    if (site.reads.front() == &read && site.is_direct) {
      for (const ClockSite* start : history.first) {
        if (std::ranges::count(history.recent, start) == 0) add_sample(*start, site, read, false);
      }
      if (history.first.size() < first_starts) history.first.push_back(&site);
    }
    if (reader_of(site) == Reader::user) add_from_other_threads(read, site);
    // The program's first read is mistaken for a date if a library formats a date in the same
    // second. Keep it as a possible start.
    if (!site.is_direct && site.reads.size() == 1 && read.value % 1'000'000'000 != 0 &&
        !timeline_.threads.empty() && is_direct(*site.stack)) {
      std::vector<const ClockSite*>& first =
          histories_[{lane_of(read), read.clock, Reader::user}].first;
      if (first.empty()) first.push_back(&site);
    }
    if (site.is_direct && site.reads.front() == &read && !history.recent.empty())
      before_first_[&site] = latest_[history.recent.front()];
    put_first(history.recent, site, site.is_direct ? most_direct_starts : most_indirect_starts);
    latest_[&site] = &read;
  }

  /// Pairs the read with starts on other threads. Threads that run the same code each time
  /// themselves, so only a place that this lane never reads can be the start.
  void add_from_other_threads(const ClockRead& read, const ClockSite& site) {
    std::list<const ClockSite*>& recent = recent_of_all_[read.clock];
    for (const ClockSite* start : recent) {
      if (start == &site) break;
      const ClockRead& earlier = *latest_[start];
      if (by_stack_.contains({earlier.stack, lane_of(read), read.clock})) continue;
      if (pairs_.contains({start, &site}) || foreign_pairs_++ < most_foreign_pairs)
        add_sample(*start, site, read, false);
    }
    put_first(recent, site, most_foreign_starts);
  }

  static void put_first(std::list<const ClockSite*>& recent, const ClockSite& site,
                        std::size_t most) {
    recent.remove(&site);
    recent.push_front(&site);
    if (recent.size() > most) recent.pop_back();
  }

  void add_sample(const ClockSite& start, const ClockSite& stop, const ClockRead& read,
                  bool is_adjacent) {
    const ClockRead& earlier = *latest_[&start];
    if (timeline_.is_interrupted(earlier.time, read.time)) return;
    if (!is_adjacent && pairs_.size() >= most_distant_pairs && !pairs_.contains({&start, &stop}))
      return;
    Candidate*& pair = pairs_[{&start, &stop}];
    if (pair == nullptr) {
      pair = &found_.candidates.emplace_back(
          Candidate{.process = &found_,
                    .source = read.clock == CLOCK_REALTIME ? Candidate::Source::calendar_clock
                                                           : Candidate::Source::host_clock,
                    .start = &start,
                    .stop = &stop});
      if (&start == &stop && is_adjacent) add_first_lap(*pair);
    }
    pair->reads.emplace_back(&earlier, &read);
    pair->samples.push_back(sample_between(earlier, read));
    if (is_adjacent) ++pair->adjacent;
  }

  /// A loop that does `last = now` starts its first lap at a read before the loop.
  void add_first_lap(Candidate& laps) {
    const ClockRead* const start = before_first_[laps.stop];
    const ClockRead& stop = *laps.stop->reads.front();
    if (start == nullptr || timeline_.is_interrupted(start->time, stop.time)) return;
    laps.reads.emplace_back(start, &stop);
    laps.samples.push_back(sample_between(*start, stop));
  }

  const Timeline& timeline_;
  Discovery& found_;
  ThreadLanes lanes_;
  std::unordered_map<std::uint32_t, Nanos> last_reads_;
  /// Backs the maps that grow with the number of places, so that their memory is freed at once.
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::map<std::tuple<const Stack*, std::uint32_t, int>, ClockSite*> by_stack_{&memory_};
  std::pmr::map<std::tuple<std::uint64_t, std::uint32_t, int>, ClockSite*> by_lines_{&memory_};
  std::map<std::tuple<std::uint32_t, int, Reader>, History> histories_;
  std::map<int, std::list<const ClockSite*>> recent_of_all_;
  std::size_t foreign_pairs_ = 0;
  std::pmr::unordered_map<const ClockSite*, const ClockRead*> latest_{&memory_};
  std::pmr::unordered_map<const ClockSite*, const ClockRead*> before_first_{&memory_};
  std::pmr::map<std::pair<const ClockSite*, const ClockSite*>, Candidate*> pairs_{&memory_};
};

/// Whether the start and the stop are in one function of the user's, and are read alternately.
bool take_turns(const Candidate& pair) {
  const ClockSite& start = *pair.start;
  const ClockSite& stop = *pair.stop;
  return stop.is_direct && start.reads.front() < stop.reads.front() &&
         start.reads.size() <= pair.reads.size() + 1 &&
         2 * std::size_t{pair.adjacent} >= pair.reads.size() &&
         where_they_part(*start.stack, *stop.stack).share_function;
}

/// False for two calls of a function that reads the clock and then launches: they are not a timer's
/// start and stop.
bool encloses_its_work(const Candidate& pair, WorkRange work) {
  if (work.size() == 0) return true;
  const SitePair to_work =
      where_they_part(*pair.start->stack, *pair.process->timeline.work[work.first].stack);
  return !to_work.share_function ||
         to_work.start->depth <=
             where_they_part(*pair.start->stack, *pair.stop->stack).start->depth;
}

Shape shape_of(const Candidate& pair) {
  if (pair.is_running_total) return pair.stop->is_direct ? Shape::possible : Shape::remote;
  if (pair.stop->harness != nullptr && !is_a_harness_timer(pair)) return Shape::remote;
  if (pair.stop->harness != nullptr || take_turns(pair)) {
    std::uint32_t first = 0;
    while (first < pair.size() && !pair.involves_gpu(first, first + 1)) ++first;
    if (first == pair.size()) return Shape::cpu_timer;
    if (pair.stop->harness != nullptr || encloses_its_work(pair, pair.samples[first].work))
      return Shape::gpu_timer;
  }
  if (!pair.stop->is_direct && !pair.samples.empty() &&
      is_a_package_timer(pair, pair.samples.back().work))
    return Shape::package_timer;
  // A whole loop iteration takes nearly as long as a timer inside it, but is rarely what is
  // printed.
  if (pair.start == pair.stop && pair.adjacent == 0) return Shape::remote;
  const bool are_laps = pair.adjacent + 1 >= pair.size();
  if (pair.stop->is_direct)
    return pair.start != pair.stop || are_laps ? Shape::user_reads : Shape::possible;
  const auto holds_work = [](const Sample& sample) { return sample.work.size() > 0; };
  return std::ranges::any_of(pair.samples, holds_work) ? Shape::possible : Shape::remote;
}

/// Gives the pair a sample for every read of its stop, not only for the first after each start.
void fill_running_total(Candidate& pair) {
  if (!pair.stop->is_direct || pair.stop->reads.size() > longest_running_total) return;
  pair.reads.clear();
  pair.samples.clear();
  for (const ClockRead* stop : pair.stop->reads) {
    const auto next = std::ranges::lower_bound(pair.start->reads, stop);
    if (next == pair.start->reads.begin() ||
        pair.process->timeline.is_interrupted(next[-1]->time, stop->time))
      continue;
    pair.reads.emplace_back(next[-1], stop);
    pair.samples.push_back(sample_between(*next[-1], *stop));
  }
}

}  // namespace

void add_clock_candidates(Discovery& found) {
  PairFinder(found).find();
  for (Candidate& pair : found.candidates) {
    if (pair.stop == nullptr) continue;
    const std::size_t stops = pair.stop->reads.size();
    pair.is_running_total = stops >= 3 && 2 * pair.reads.size() < stops;
    if (pair.is_running_total) fill_running_total(pair);
    pair.shape = shape_of(pair);
    pair.harness = pair.stop->harness;
  }
}

}  // namespace gputrace
