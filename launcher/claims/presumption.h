// Names the runs that a number must be meant to come from, when no arithmetic shows it.
#pragma once

#include <optional>

#include "launcher/claims/tied_so_far.h"

namespace gputrace {

std::optional<Tie> presume_tie(Place place, const TiedSoFar& tied);

}  // namespace gputrace
