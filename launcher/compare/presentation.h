// A comparison for people, and as JSON.
#pragma once

#include "launcher/compare/comparison.h"

namespace gputrace {

std::string terminal_comparison(const Comparison& comparison, bool in_colour);
std::string json_comparison(const Comparison& comparison);

}  // namespace gputrace
