// Matches the floats that the program formatted to the numbers in its output.
//
// Both are grouped by what they show: 4.2137 formatted with "%.2f" shows 4.21. Where several show
// the same, they are paired in order, and only if there are equally many of each.
#pragma once

#include <deque>
#include <span>

#include "launcher/output/numbers.h"

namespace gputrace {

/// Sets PrintedNumber::seen, which points into `values`.
void add_full_values(std::span<const trace::SeenValue> values, std::deque<Series>& output);

/// A float as evidence. Its quantum is zero, unless it has so few digits that the program must have
/// rounded it, or cut it, before.
Number number_of_float(double value);

}  // namespace gputrace
