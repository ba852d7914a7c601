// Decides which pairs of clock reads are timers of GPU work. A pair is one if its interval was
// printed or, failing that, if it has the shape and its two places serve no other timer.
#pragma once

#include "launcher/timers/clock_pairs.h"

namespace gputrace {

/// Takes pairs that have been matched to `output`. The runs are not measured yet.
std::vector<Run> find_host_runs(const Timeline& timeline, const ClockPairs& pairs,
                                const Output& output, Involvement& involvement);

}  // namespace gputrace
