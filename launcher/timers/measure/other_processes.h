// Finds the time that other processes took from a run, on a GPU that they share.
#pragma once

#include <vector>

#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

/// Sets `preempted_ms` in the runs of one timeline.
void find_preemption(const Timeline& timeline, std::vector<MeasuredRun>& runs);

}  // namespace gputrace
