// A timer in the program: the runs that start and stop at the same lines, around the same kernels
// and of one shape.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "launcher/timers/discover/candidate.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

struct Timer {
  TimerKind kind{};
  const Location* start = nullptr;
  const Location* stop = nullptr;
  /// In the order of their starts.
  Runs runs;
  /// Of the innermost NVTX range that holds all its runs, or empty.
  std::string name;
  /// A kernel that tells it from other timers at the same lines. Empty if there are none.
  std::string kernel;
  /// The same for its printed row or, failing that, its launch size.
  std::string shape;
};

/// For each sample of a candidate, the name of the row that it is printed in. It may be empty.
using RowNames = std::unordered_map<const Candidate*, std::vector<std::string>>;

/// Gathers runs into timers, in the order of their first runs, and tells each run its timer.
std::vector<Timer> group_runs(std::vector<MeasuredRun*> runs);

}  // namespace gputrace
