#include "launcher/timers/clock_pairs.h"

#include <algorithm>
#include <ctime>
#include <list>
#include <map>

#include "launcher/printed/units.h"
#include "launcher/timers/one_line.h"

namespace gputrace {
namespace {

namespace clock_flag = trace::clock_flag;

/// How many of the most recently read places can start an interval. The user's first few always
/// can.
constexpr std::size_t most_direct_starts = 24;
constexpr std::size_t most_indirect_starts = 4;
constexpr std::size_t first_starts = 4;

/// Whether the frames inside the user's are only a clock's, as opposed to a timed wait's or a
/// log's.
bool is_direct(const Stack& stack) {
  for (const Location& frame : stack.frames()) {
    if (frame.is_user_code) return true;
    if (frame.is_python || frame.is_cuda_runtime ||
        !mentions(words_of(frame.short_function()),
                  {"now", "wtime", "clock", "tick", "gettime", "get time", "time"}) ||
        mentions(frame.short_function(), {"wait", "timed", "sleep"})) {
      return false;
    }
  }
  return false;
}

class PairFinder {
 public:
  PairFinder(const Timeline& timeline, const WorkSums& sums, ClockPairs& found)
      : timeline_(timeline), sums_(sums), found_(found) {}

  void find() {
    std::vector<ClockSite*> sites;
    sites.reserve(timeline_.clock_reads.size());
    for (const ClockRead& read : timeline_.clock_reads) sites.push_back(&site_of(read));
    split_one_line_timers(sites);
    for (std::size_t i = 0; i < sites.size(); ++i) add(timeline_.clock_reads[i], *sites[i]);
  }

 private:
  /// The places at which one thread has read one clock, the latest first.
  struct History {
    std::list<ClockSite*> recent;
    std::vector<ClockSite*> first;
  };

  ClockSite& site_of(const ClockRead& read) {
    ClockSite*& site = by_stack_[{read.stack, read.thread, read.clock}];
    if (site == nullptr) {
      // The compiler may copy a call, as when it unrolls a loop. A process that never used the GPU
      // is not worth reading symbols for.
      const bool uses_gpu = !timeline_.threads.empty();
      ClockSite*& same = uses_gpu ? by_lines_[{read.stack->key(), read.thread, read.clock}] : site;
      if (same == nullptr) {
        same =
            &found_.sites.emplace_back(ClockSite{.stack = read.stack,
                                                 .first_read = &read,
                                                 .is_direct = uses_gpu && is_direct(*read.stack)});
      }
      site = same;
    }
    ++site->reads;
    if ((read.flags & clock_flag::incidental) != 0) site->is_direct = false;
    return *site;
  }

  /// Gives every second read of such a site to a new one, the stop.
  void split_one_line_timers(std::span<ClockSite*> sites) {
    std::unordered_map<ClockSite*, std::vector<const ClockRead*>> reads_of;
    for (std::size_t i = 0; i < sites.size(); ++i) {
      if (sites[i]->is_direct) reads_of[sites[i]].push_back(&timeline_.clock_reads[i]);
    }
    for (const auto& [start, reads] : reads_of) {
      std::optional<Stack> line = line_that_times_itself(reads, timeline_);
      if (!line) continue;
      start->stack = &found_.lines.emplace_back(std::move(*line));
      ClockSite& stop = found_.sites.emplace_back(*start);
      stop.first_read = reads[1];
      stop.reads = start->reads / 2;
      start->reads -= stop.reads;
      for (std::size_t i = 1; i < reads.size(); i += 2)
        sites[static_cast<std::size_t>(reads[i] - timeline_.clock_reads.data())] = &stop;
    }
  }

  void add(const ClockRead& read, ClockSite& site) {
    History& history = histories_[{read.thread, read.clock, site.is_direct}];
    const std::size_t most = site.is_direct ? most_direct_starts : most_indirect_starts;
    std::size_t depth = 0;
    // Only places read since this one was last read: an interval holds no other of its own kind.
    for (const ClockSite* start : history.recent) {
      if ((start != &site || (read.flags & clock_flag::follows_omitted) == 0) &&
          !timeline_.is_interrupted(start->last_read->time, read.time)) {
        add_sample(*start, site, read).adjacent += depth == 0 ? 1 : 0;
      }
      ++depth;
      if (start == &site) break;
    }
    if (site.last_read == nullptr && site.is_direct) {
      for (const ClockSite* start : history.first) {
        if (std::ranges::count(history.recent, start) == 0 &&
            !timeline_.is_interrupted(start->last_read->time, read.time))
          add_sample(*start, site, read);
      }
      if (history.first.size() < first_starts) history.first.push_back(&site);
    }
    history.recent.remove(&site);
    history.recent.push_front(&site);
    if (history.recent.size() > most) history.recent.pop_back();
    site.last_read = &read;
  }

  ClockPair& add_sample(const ClockSite& start, const ClockSite& stop, const ClockRead& read) {
    ClockPair*& pair = pairs_[{&start, &stop}];
    if (pair == nullptr) {
      using Source = Candidate::Source;
      pair = &found_.pairs.emplace_back(
          ClockPair{.start = &start,
                    .stop = &stop,
                    .candidate = {.source = read.clock == CLOCK_REALTIME ? Source::calendar_clock
                                                                         : Source::host_clock,
                                  .sums = &sums_}});
    }
    const ClockRead& earlier = *start.last_read;
    pair->reads.emplace_back(&earlier, &read);
    pair->candidate.samples.push_back(
        {to_ms(read.value - earlier.value), {earlier.next_work, read.next_work}});
    return *pair;
  }

  const Timeline& timeline_;
  const WorkSums& sums_;
  ClockPairs& found_;
  std::map<std::tuple<const Stack*, std::uint32_t, int>, ClockSite*> by_stack_;
  std::map<std::tuple<std::string, std::uint32_t, int>, ClockSite*> by_lines_;
  std::map<std::tuple<std::uint32_t, int, bool>, History> histories_;
  std::map<std::pair<const ClockSite*, const ClockSite*>, ClockPair*> pairs_;
};

/// Two places in one function of the user's that take turns, with GPU work between them.
bool has_timer_shape(const ClockPair& pair, const Timeline& timeline, Involvement& involvement) {
  const ClockSite& start = *pair.start;
  const ClockSite& stop = *pair.stop;
  if (!stop.is_direct || start.first_read >= stop.first_read || !pair.restarts() ||
      start.reads > pair.reads.size() + 1 || 2 * std::size_t{pair.adjacent} < pair.reads.size()) {
    return false;
  }
  const SitePair sites = where_they_part(*start.stack, *stop.stack);
  const auto involved = std::ranges::find_if(pair.reads, [&](const auto& reads) {
    return involvement.holds_between(*reads.first, *reads.second);
  });
  if (!sites.share_function || involved == pair.reads.end()) return false;
  // A function that reads the clock and then launches, called twice, is not a timer's two ends.
  const auto [first, last] = *involved;
  if (first->next_work == last->next_work) return true;
  const Work& work = timeline.work[first->next_work];
  const SitePair to_work = where_they_part(*start.stack, *work.stack);
  return !to_work.share_function || to_work.start >= sites.start;
}

Candidate::Standing standing_of(const ClockPair& pair, const Timeline& timeline,
                                Involvement& involvement) {
  using Standing = Candidate::Standing;
  if (has_timer_shape(pair, timeline, involvement)) return Standing::timer;
  // A loop's round is nearly as long as a timer within it, and far less often what is printed.
  if (pair.start == pair.stop && pair.adjacent == 0) return Standing::remote;
  if (pair.stop->is_direct)
    return pair.start != pair.stop ? Standing::plausible : Standing::possible;
  const auto holds_work = [](const Sample& sample) { return sample.work.size() > 0; };
  return std::ranges::any_of(pair.candidate.samples, holds_work) ? Standing::possible
                                                                 : Standing::remote;
}

}  // namespace

void find_clock_pairs(const Timeline& timeline, const WorkSums& sums, Involvement& involvement,
                      ClockPairs& found) {
  PairFinder(timeline, sums, found).find();
  for (ClockPair& pair : found.pairs) {
    pair.candidate.standing = standing_of(pair, timeline, involvement);
    if (!pair.restarts()) {
      found.unmeasured_ms = std::max(
          found.unmeasured_ms, to_ms(pair.stop->last_read->value - pair.start->first_read->value));
    }
  }
  for (const ClockRead& read : timeline.clock_reads) {
    if ((read.flags & clock_flag::follows_omitted) == 0) continue;
    found.unmeasured_ms =
        std::max(found.unmeasured_ms, to_ms(read.time - timeline.clock_reads.front().time));
  }
}

}  // namespace gputrace
