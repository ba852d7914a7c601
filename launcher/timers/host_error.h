// Works out by how much each host timer is off: what it misses at its stop, and what it inherits
// at its start.
#pragma once

#include "launcher/timers/involvement.h"

namespace gputrace {

/// Completes `host` in the measured runs of one timeline.
void find_host_errors(std::vector<Run>& runs, const Involvement& involvement);

}  // namespace gputrace
