// Picks, among clock reads with a timer's shape, the pairs that the program most likely subtracts.
#pragma once

#include <set>
#include <vector>

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

using ClockSites = std::set<const ClockSite*>;

/// Timers of GPU work are chosen first. No two share a site, and none uses a site in `taken`.
std::vector<const Candidate*> likely_host_timers(const Discovery& process, ClockSites taken);

/// Whether the pair is two `datetime.now()` calls in the user's code around GPU work. Such calls
/// mostly serve logs, so they are a timer only once their difference is printed, but here that is
/// likely.
bool are_dates_around_work(const Candidate& pair);

}  // namespace gputrace
