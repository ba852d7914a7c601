// Medians, means and spreads.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

namespace gputrace {

/// Nothing for no values.
std::optional<double> median(std::vector<double> values);

struct Spread {
  std::size_t count = 0;
  double min = 0;
  double median = 0;
  double mean = 0;
  double max = 0;
  /// The sample standard deviation. Unknown for one value.
  std::optional<double> deviation;

  [[nodiscard]] double total() const { return mean * static_cast<double>(count); }
};

/// Nothing for no values.
std::optional<Spread> spread_of(const std::vector<double>& values);

/// The smallest difference between two values. Nothing for fewer than two.
std::optional<double> smallest_step(const std::set<double>& values);

/// Fisher's method: the chance that independent tests give so small a product of their chances.
double combined_chance(std::span<const double> chances);

/// The first run is kept apart, since it is so often unlike the rest.
struct Distribution {
  double first = 0;
  double mean_of_all = 0;
  std::optional<Spread> later;
};

std::optional<Distribution> distribution_of(const std::vector<double>& values);

/// The values that `get`, which returns an optional, finds in `items`.
template <class Items, class Get>
std::vector<double> known_values(const Items& items, const Get& get) {
  std::vector<double> values;
  values.reserve(std::size(items));
  for (const auto& item : items) {
    if (const std::optional<double> value = get(item)) values.push_back(*value);
  }
  return values;
}

}  // namespace gputrace
