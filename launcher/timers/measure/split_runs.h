// Works out where each run's time went.
#pragma once

#include <vector>

#include "launcher/timers/measure/measured_run.h"
#include "launcher/timers/measure/sweep.h"

namespace gputrace {

Part part_of(trace::OverheadKind overhead);

/// The interval that the run measured. An event pair uses the device's time, and ends when the stop
/// event fires. If the pair gave no time, it ends at the attempt to read it.
Interval window_of(const MeasuredRun& run);

/// Sets `split` in those measured runs of one timeline that gave a value and have GPU times.
void split_runs(const Timeline& timeline, std::vector<MeasuredRun>& runs);

/// The mean over the runs that have a split.
std::optional<Split> mean_split(std::span<const MeasuredRun* const> runs);

}  // namespace gputrace
