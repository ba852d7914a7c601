// Pairs the places at which a process read host clocks.
#pragma once

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

void add_clock_candidates(Discovery& found);

}  // namespace gputrace
