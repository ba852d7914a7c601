// The whole of this stage: from timelines and output to measured timers.
#pragma once

#include <deque>

#include "launcher/printed/matching.h"
#include "launcher/timers/clock_pairs.h"
#include "launcher/timers/printed_runs.h"
#include "launcher/timers/ranges.h"

namespace gputrace {

/// The timers point into this object, and into what it was given.
class FoundTimers {
 public:
  FoundTimers(std::span<const Timeline* const> timelines, const Output& output);
  FoundTimers(const FoundTimers&) = delete;
  FoundTimers& operator=(const FoundTimers&) = delete;
  ~FoundTimers() = default;

  std::vector<Timer> timers;
  std::vector<Stray> strays;
  std::map<std::string, RangeSummary> ranges;

 private:
  struct Process {
    explicit Process(const Timeline& own);

    const Timeline& timeline;
    WorkSums sums;
    Involvement involvement;
    std::vector<Run> runs;
    std::vector<EventCandidate> events;
    std::vector<Candidate> untimed;
    ClockPairs clocks;
  };

  void match(const Output& output);

  std::deque<Process> processes_;
};

}  // namespace gputrace
