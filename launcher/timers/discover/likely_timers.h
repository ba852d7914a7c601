// Picks, among clock reads with a timer's shape, the pairs that the program most likely subtracts.
#pragma once

#include <set>
#include <vector>

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

using ClockSites = std::set<const ClockSite*>;

/// Timers of GPU work come first. No two share a place, and none uses one that is `taken`.
std::vector<const Candidate*> likely_host_timers(const Discovery& process, ClockSites taken);

}  // namespace gputrace
