// Finds the runs of event timers.
#pragma once

#include "launcher/timers/timer.h"

namespace gputrace {

/// One run for each elapsed-time query, less the failed ones that were tried again. They are not
/// measured yet.
std::vector<Run> find_event_runs(const Timeline& timeline);

}  // namespace gputrace
