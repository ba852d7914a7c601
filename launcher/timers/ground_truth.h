// Decides which work belongs to each run, and how long the GPU took over it.
#pragma once

#include "launcher/timers/involvement.h"
#include "launcher/timers/work_sums.h"

namespace gputrace {

/// Sets `truth` in all the runs of one timeline. A run's work is what was submitted between its
/// start and its stop, less what it does not wait for and an independent timer measures.
void measure_runs(const Timeline& timeline, const WorkSums& sums, Involvement& involvement,
                  std::vector<Run>& runs);

/// The longest kernel or copy in a run's range, or null.
const Activity* longest_activity(const Run& run);

}  // namespace gputrace
