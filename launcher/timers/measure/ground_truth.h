// Decides which work belongs to each run, and how long the GPU took over it.
#pragma once

#include "launcher/timers/discover/thread_work.h"
#include "launcher/timers/discover/work_sums.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

/// Sets `truth` in all the runs of one timeline. A run's work is what was submitted between its
/// start and its stop, less what it does not wait for and an independent timer measures.
void measure_runs(const Timeline& timeline, const WorkSums& sums, const ThreadWork& thread_work,
                  std::vector<MeasuredRun>& runs);

/// Whether the work copies input to the device on a stream that none of the range's kernels is on,
/// as a loader does for the next step.
bool is_prefetch(const Work& work, WorkRange range, const Timeline& timeline);

/// The longest kernel or copy in a run's range, or null.
const Activity* longest_activity(const MeasuredRun& run);

}  // namespace gputrace
