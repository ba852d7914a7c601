// A trace shows clock reads, not subtractions. This lists the pairs of places whose reads the
// program may have subtracted.
#pragma once

#include "launcher/printed/candidate.h"
#include "launcher/timers/involvement.h"

namespace gputrace {

/// One stack from which one thread reads one clock.
struct ClockSite {
  const Stack* stack = nullptr;
  std::uint32_t reads = 0;
  const ClockRead* first_read = nullptr;
  const ClockRead* last_read = nullptr;
  /// The user's own code asked for the time, and not for a date.
  bool is_direct = false;
};

struct ClockPair {
  const ClockSite* start = nullptr;
  const ClockSite* stop = nullptr;
  /// One for each of the candidate's samples.
  std::vector<std::pair<const ClockRead*, const ClockRead*>> reads;
  /// How often no other direct read came between the two.
  std::uint32_t adjacent = 0;
  Candidate candidate;

  /// A stop that is read far more often than its start is a log, a progress bar or a watchdog.
  [[nodiscard]] bool restarts() const { return stop->reads < 3 || 2 * reads.size() >= stop->reads; }
};

struct ClockPairs {
  std::deque<ClockSite> sites;
  /// The stacks of timers that lie on one line.
  std::deque<Stack> lines;
  std::deque<ClockPair> pairs;
  /// The longest time that reads outside these pairs' samples could measure.
  double unmeasured_ms = 0;
};

/// Pairs with the shape of a GPU timer get the standing of one.
void find_clock_pairs(const Timeline& timeline, const WorkSums& sums, Involvement& involvement,
                      ClockPairs& found);

}  // namespace gputrace
