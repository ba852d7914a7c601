// The whole of this stage: finds what the GPU did in each run of the candidates that are timers.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "launcher/timers/discover/candidate.h"
#include "launcher/timers/measure/ranges.h"

namespace gputrace {

struct Measurements {
  /// The runs of each process, followed by copies for each share of a timer (see
  /// Candidate::parent).
  std::deque<std::vector<MeasuredRun>> runs;
  /// The runs of each candidate, one for each of its samples.
  std::unordered_map<const Candidate*, std::span<const MeasuredRun>> runs_of;
  std::vector<Timer> timers;
  std::map<std::string, RangeSummary> ranges;
};

Measurements measure(const std::deque<Discovery>& processes,
                     std::span<const Candidate* const> timers, const RowNames& rows);

}  // namespace gputrace
