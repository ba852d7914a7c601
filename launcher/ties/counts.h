// A rate times its interval is a count of work, and programs' counts are mostly round: 2 * 4096^3,
// or a size that they print, times 100. This says how surprising the roundest count in a range is.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace gputrace {

struct Count {
  double value = 0;
  /// The expected number of equally round counts in a range this narrow.
  double chance = std::numeric_limits<double>::infinity();
  /// The count without its factors of two and five.
  std::uint64_t odd_part = 1;
  /// What chance_by_ticks gives for it.
  double by_ticks = 0;
};

/// `count` is known to within the relative `error`, and may be a multiple of some of `factors`.
/// `prefix` is its unit's power of 1000, such as 3 for GB.
Count roundest_count(double count, double error, int prefix, std::span<const double> factors = {});

/// The chance of a false fit caused by whole clock ticks. A rate of 600 per 43 ticks equals 7,800
/// per 559 ticks, so one time in 43 gives a round count. Such a count shares factors with the
/// number of ticks, which a real count seldom does. Zero if they share none.
double chance_by_ticks(const Count& count, double milliseconds, std::uint32_t runs);

/// The number without its factors of two and five, which any count may have.
std::uint64_t odd_part_of(std::uint64_t number);

}  // namespace gputrace
