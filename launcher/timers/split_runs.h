// Works out where each run's time went.
#pragma once

#include <vector>

#include "launcher/timers/timer.h"

namespace gputrace {

/// Sets `split` in those measured runs of one timeline that gave a value and have GPU times.
void split_runs(const Timeline& timeline, std::vector<Run>& runs);

/// The mean over the runs that have a split.
std::optional<Split> mean_split(std::span<const Run* const> runs);

}  // namespace gputrace
