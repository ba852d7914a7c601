#include "launcher/ties/counts.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

/// A count is written as m * 2^a * 5^b, with b from -15 to 15.
constexpr int most_fives = 15;
/// The number of counts with a given m in a range whose ends differ by a factor of e. The common
/// counts are a power of two in GB or in GiB, or 1, 2, 4 or 8 times a power of ten.
constexpr double common_density = 2 / std::numbers::ln2 + 4 / std::numbers::ln10;
constexpr double whole_density = (2 * most_fives + 1) / std::numbers::ln2;
/// Common counts and all other counts each get half of the allowed chance.
constexpr double kinds = 2;

/// The double from `low` to `high` whose mantissa ends in the most zeros.
double with_fewest_bits(double low, double high) {
  const auto top = std::bit_cast<std::uint64_t>(high);
  const int free_bits = static_cast<int>(std::bit_width(std::bit_cast<std::uint64_t>(low) ^ top));
  return free_bits == 0 ? high : std::bit_cast<double>(top >> (free_bits - 1) << (free_bits - 1));
}

Count roundest(double count, double error, int prefix) {
  constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52U;
  Count best;
  double fives = std::pow(5, -most_fives);
  for (int b = -most_fives; b <= most_fives; ++b) {
    const double binary =
        with_fewest_bits(count * (1 - error) / fives, count * (1 + error) / fives);
    const std::uint64_t mantissa =
        leading_bit | (std::bit_cast<std::uint64_t>(binary) % leading_bit);
    const int zeros = std::countr_zero(mantissa);
    const int a = std::ilogb(binary) - 52 + zeros;
    const bool is_common = b == 0 || b == -3 * prefix || (a >= b && a <= b + 3);
    // Two numbers in five have no factor of two or five.
    const double as_simple = 0.4 * static_cast<double>(mantissa >> zeros) + 0.6;
    const double chance =
        kinds * 2 * error * as_simple * (is_common ? common_density : whole_density);
    if (chance < best.chance) best = {binary * fives, chance, odd_part_of(mantissa)};
    fives *= 5;
  }
  return best;
}

}  // namespace

Count roundest_count(double count, double error, int prefix, std::span<const double> factors) {
  const bool is_in_range = count > 1e-30 && count < 1e30 && error < 1;
  if (!is_in_range) return {};
  Count best = roundest(count, error, prefix);
  if (factors.empty()) return best;
  // Half of the chance goes to a count without factors, and the choices of factors share the rest.
  best.chance *= 2;
  const auto size = static_cast<double>(factors.size());
  const double choices = 2 * (3 * size + size * (size - 1) / 2);
  const auto try_with = [&](double factor) {
    const Count rest = roundest(count / factor, error, prefix);
    if (rest.chance * choices < best.chance)
      best = {rest.value * factor, rest.chance * choices,
              rest.odd_part * static_cast<std::uint64_t>(std::min(factor, 0x1p53))};
  };
  for (const int power : {1, 2, 3}) {
    for (const double factor : factors) try_with(std::pow(factor, power));
  }
  for (std::size_t i = 0; i < factors.size(); ++i) {
    for (const double other : factors.first(i)) try_with(factors[i] * other);
  }
  return best;
}

double chance_by_ticks(const Count& count, double milliseconds, std::uint32_t runs) {
  if (milliseconds < limits::few_ticks_ms) return 0;
  const std::uint64_t ticks = roundest_count(milliseconds * runs, limits::tick_error, 0).odd_part;
  const std::uint64_t shared = std::gcd(count.odd_part, ticks);
  // Factors of three are common in real counts (three arrays, 12 bytes, 1920 pixels). This is 3^20.
  constexpr std::uint64_t threes = 3'486'784'401;
  const std::uint64_t unusual = shared / std::gcd(shared, threes);
  return static_cast<double>(unusual - 1) * static_cast<double>(shared) /
         static_cast<double>(ticks);
}

std::uint64_t odd_part_of(std::uint64_t number) {
  for (const unsigned prime : {2U, 5U}) {
    while (number > 0 && number % prime == 0) number /= prime;
  }
  return number;
}

}  // namespace gputrace
