// Finds the runs of event timers.
#pragma once

#include "launcher/timers/discover/run.h"

namespace gputrace {

/// One run for each elapsed-time query, less the failed ones that were tried again.
std::vector<Run> find_event_runs(const Timeline& timeline);

}  // namespace gputrace
