// A rate times its interval is a count of work, and programs' counts are mostly round: 2 * 4096^3,
// or a size that they print, times 100. This says how surprising the roundest count in a range is.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace gputrace {

struct Count {
  double value = 0;
  /// How many counts as round as this would be expected in so narrow a range.
  double chance = 0;
};

/// Nothing if no count from `low` to `high` has a chance within `limit`. `factors` are numbers that
/// the count may be a multiple of.
std::optional<Count> roundest_count(double low, double high, std::span<const double> factors,
                                    double limit);

/// The number without its factors of two and five, which any count may have.
double odd_part_of(std::uint64_t number);

}  // namespace gputrace
