#include "launcher/claims/counts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gputrace {
namespace {

/// What is left of a count without its twos and fives is at most this.
constexpr double largest_odd_part = 1e5;

/// Looks for m * 2^a * 5^b with the least m. Powers of two, and of ten, are the likeliest.
std::optional<Count> roundest(double low, double high, double limit) {
  const double width = std::log(high / low);
  if (high < 1 || high > 1e24 || width * std::min(high, 2 / std::numbers::ln2) > limit)
    return std::nullopt;
  const double any_fives = std::max(2.0, std::log(high) / std::log(5.0));
  std::optional<Count> best;
  double fives = 0;
  for (int b = 0; b <= static_cast<int>(any_fives); ++b) {
    fives = b == 0 ? 1 : 5 * fives;
    for (int a = std::ilogb(high / fives); a >= 0; --a) {
      const double step = std::ldexp(fives, a);
      const double m = std::ceil(low / step);
      const double kinds = b == 0 || (a >= b && a <= b + 3) ? 2 : any_fives;
      const auto chance_for = [&](double spread) {
        return width * std::min(high, (0.4 * m + 0.6) * spread / std::numbers::ln2);
      };
      if (m > largest_odd_part || chance_for(2) > limit) break;
      if (m * step > high || chance_for(kinds) > limit) continue;
      limit = chance_for(kinds);
      best = {m * step, limit};
    }
  }
  return best;
}

}  // namespace

std::optional<Count> roundest_count(double low, double high, std::span<const double> factors,
                                    double limit) {
  if (!std::isnormal(low) || !std::isnormal(high) || high <= low) return std::nullopt;
  std::optional<Count> best = roundest(low, high, limit);
  const auto try_with = [&](double factor, double rivals) {
    const auto rest = roundest(low / factor, high / factor, (best ? best->chance : limit) / rivals);
    if (rest) best = {rest->value * factor, rest->chance * rivals};
  };
  const auto count = static_cast<double>(factors.size());
  for (std::size_t i = 0; i < factors.size(); ++i) {
    for (const int power : {1, 2, 3}) try_with(std::pow(factors[i], power), (1 + power) * count);
    for (const double other : factors.first(i)) try_with(factors[i] * other, 2 * count * count);
  }
  return best;
}

double odd_part_of(std::uint64_t number) {
  for (const unsigned prime : {2U, 5U}) {
    while (number > 0 && number % prime == 0) number /= prime;
  }
  return static_cast<double>(number);
}

}  // namespace gputrace
