// Reads digits as people write them.
#pragma once

#include <string_view>
#include <vector>

namespace gputrace {

/// One way to read a printed number. "1,234" has several.
struct Number {
  double value = 0;
  /// The place value of its last digit, or zero for a float at its full precision.
  double quantum = 1;
  int significant_digits = 0;
};

/// The length of the run of digits, separators and exponent that starts `text`.
std::size_t number_length(std::string_view text, bool allows_commas);

/// What such a run can mean as one number: nothing for "1.2.3", two things for "1,234".
std::vector<Number> readings_of(std::string_view digits);

}  // namespace gputrace
