// A timing macro puts a timer's start, its work and its stop on one line. A single read that the
// compiler duplicated also gives several reads on one line. Only the order of the calls tells these
// cases apart.
#pragma once

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// Takes all the reads that one thread has made of one clock through one line. If they start and
/// stop a timer in turn, returns their stack from that line outwards.
std::optional<Stack> line_that_times_itself(std::span<const ClockRead* const> reads,
                                            const Timeline& timeline);

}  // namespace gputrace
