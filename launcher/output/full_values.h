// Matches the floats that the program formatted to the numbers in its output.
//
// Both are grouped by their printed value: 4.2137 formatted with "%.2f" prints as 4.21. Within a
// group they are paired in order, and only if there are equally many of each.
#pragma once

#include <deque>
#include <span>

#include "launcher/output/numbers.h"

namespace gputrace {

/// Sets PrintedNumber::seen, which points into `values`.
void add_full_values(std::span<const trace::SeenValue> values, std::deque<Series>& output);

/// Makes a Number of a float. Its quantum is zero, unless it has so few digits that the program
/// must already have rounded or truncated it.
Number number_of_float(double value);

}  // namespace gputrace
