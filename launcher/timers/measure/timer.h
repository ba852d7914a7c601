// A timer in the program: the runs that start and stop at the same lines, around the same kernels,
// with the same printed row or launch size.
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
  /// The name of the innermost NVTX range that holds all its runs, or empty.
  std::string name;
  /// A kernel that distinguishes it from other timers at the same lines. Empty if there are none.
  std::string kernel;
  /// The printed row or, failing that, the launch size that distinguishes it from such timers.
  std::string shape;
};

/// For each sample of a candidate, the name of the row that it is printed in. It may be empty.
using RowNames = std::unordered_map<const Candidate*, std::vector<std::string>>;

/// Groups runs into timers, in the order of their first runs, and sets `timer` in each run.
std::vector<Timer> group_runs(std::vector<MeasuredRun*> runs);

}  // namespace gputrace
