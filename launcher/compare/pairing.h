// Finds, for each timer of a new run, the same timer in an old one.
#pragma once

#include <vector>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// For each new timer, the old one or null.
std::vector<const TimerSummary*> pair_timers(const Report& before, const Report& after);

}  // namespace gputrace
