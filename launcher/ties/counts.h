// A rate times its interval is a count of work, and programs' counts are mostly round: 2 * 4096^3,
// or a size that they print, times 100. This says how surprising the roundest count in a range is.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace gputrace {

struct Count {
  double value = 0;
  /// How many counts as round as this would be expected in so narrow a range.
  double chance = std::numeric_limits<double>::infinity();
  /// What is left of it without its factors of two and five.
  std::uint64_t odd_part = 1;
  /// What chance_by_ticks gives for it.
  double by_ticks = 0;
};

/// `count` is known to within the share `error`. It is in a unit such as GB, whose `prefix` is 3,
/// and may be a multiple of some `factors`.
Count roundest_count(double count, double error, int prefix, std::span<const double> factors = {});

/// Clocks tick, so 600 over a time of 43 ticks is also 7,800 over one of 559, and one in 43 of all
/// times makes a round count with it. Such a count shares factors with the ticks, as the program's
/// own seldom does. Returns the chance of a fit of that kind, which is zero if they share none.
double chance_by_ticks(const Count& count, double milliseconds, std::uint32_t runs);

/// The number without its factors of two and five, which any count may have.
std::uint64_t odd_part_of(std::uint64_t number);

}  // namespace gputrace
