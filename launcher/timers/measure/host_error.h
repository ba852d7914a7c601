// Works out by how much a host timer is off: what it misses at its stop, and what it inherits at
// its start.
#pragma once

#include <span>

#include "launcher/timers/discover/thread_work.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

Latency latency_of(const Timeline& timeline, const ThreadWork& thread_work);

/// Completes `host` in the runs of one pair of clock reads, once all runs have their `truth`.
void find_host_errors(std::span<MeasuredRun> runs, const ThreadWork& thread_work);

}  // namespace gputrace
