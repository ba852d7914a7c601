// A timer in the program: the runs that start and stop at the same lines, around the same kernels.
#pragma once

#include <string>
#include <vector>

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
};

/// Gathers runs into timers, in the order of their first runs, and tells each run its timer.
std::vector<Timer> group_runs(std::vector<MeasuredRun*> runs);

}  // namespace gputrace
