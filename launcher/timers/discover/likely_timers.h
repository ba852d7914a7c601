// Picks, among clock reads with a timer's shape, the pairs that the program most likely subtracts.
#pragma once

#include <set>
#include <vector>

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

using ClockSites = std::set<const ClockSite*>;

/// Timers of GPU work come first. No two share a place, and none uses one that is `taken`.
std::vector<const Candidate*> likely_host_timers(const Discovery& process, ClockSites taken);

/// `datetime.now()` is mostly a log's, so two calls of it are no timer until their difference is
/// printed. But in the user's own code, and around GPU work, that is a plain thing to print.
bool are_dates_around_work(const Candidate& pair);

}  // namespace gputrace
