// Timers that are not in the user's own code: a harness's, or an installed package's.
#pragma once

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

/// If a harness reads this site to start or stop its timer, sets the site's harness fields.
void find_harness(ClockSite& site, bool counts_cpu_time);

/// Whether a pair of a harness's sites is its timer, and not the time between two of its runs.
bool is_a_harness_timer(const Candidate& pair);

/// Whether one file of a package reads the clock before and after the calls that submit `work`.
bool is_a_package_timer(const Candidate& pair, WorkRange work);

/// Sets the shape and the harness of an event pair.
void classify_events(Candidate& events);

/// Adds the harnesses that have frames in the stack.
void add_harnesses(const Stack& stack, std::set<const Harness*>& harnesses);

}  // namespace gputrace
