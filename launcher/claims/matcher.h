// Ties printed numbers to runs, the surest first, so that each tie narrows the search for the rest.
#pragma once

#include <deque>

#include "launcher/claims/tied_so_far.h"

namespace gputrace {

void tie_numbers(const std::deque<Discovery>& processes, const std::deque<Series>& output,
                 TiedSoFar& tied);

}  // namespace gputrace
