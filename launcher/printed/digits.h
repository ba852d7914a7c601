// Reads digits as people write them.
#pragma once

#include <string_view>
#include <vector>

#include "launcher/printed/numbers.h"

namespace gputrace {

/// The length of the run of digits, separators and exponent that starts `text`.
std::size_t number_length(std::string_view text, bool allows_commas);

/// What such a run can mean as one number: nothing for "1.2.3", two things for "1,234".
std::vector<Number> readings_of(std::string_view digits);

}  // namespace gputrace
