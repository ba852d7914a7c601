#include "launcher/support/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gputrace {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

std::optional<double> median(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

std::optional<Spread> spread_of(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  const auto [min, max] = std::ranges::minmax(values);
  Spread spread{values.size(), min, median(values).value_or(0), mean_of(values), max, {}};
  double squares = 0;
  for (const double value : values) squares += (value - spread.mean) * (value - spread.mean);
  if (values.size() > 1)
    spread.deviation = std::sqrt(squares / static_cast<double>(values.size() - 1));
  return spread;
}

std::optional<double> smallest_step(const std::set<double>& values) {
  if (values.size() < 2) return std::nullopt;
  double step = *values.rbegin() - *values.begin();
  for (auto value = std::next(values.begin()); value != values.end(); ++value)
    step = std::min(step, *value - *std::prev(value));
  return step;
}

std::optional<Distribution> distribution_of(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  return Distribution{values.front(), mean_of(values),
                      spread_of({values.begin() + 1, values.end()})};
}

double combined_chance(std::span<const double> chances) {
  double surprise = 0;
  for (const double chance : chances) surprise -= std::log(std::clamp(chance, 1e-300, 1.0));
  double total = 0;
  double term = std::exp(-surprise);
  for (std::size_t k = 1; k <= chances.size(); ++k) {
    total += term;
    term *= surprise / static_cast<double>(k);
  }
  return total;
}

}  // namespace gputrace
