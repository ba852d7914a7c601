// Ties a number that adds up several times.
#pragma once

#include <optional>

#include "launcher/claims/tied_so_far.h"

namespace gputrace {

/// Tries the times that are printed around it, and then the timers that are not printed at all.
std::optional<Tie> find_sum(Place place, const TiedSoFar& tied);

}  // namespace gputrace
