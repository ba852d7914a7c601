#include "launcher/reruns/shift.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "launcher/support/statistics.h"

namespace gputrace {
namespace {

/// By the number of runs of each kind: the least factor between the two kinds' nearest numbers, and
/// how many times the wider kind's own range that must be.
struct Bar {
  double factor;
  double ranges;
};
constexpr auto bars = std::to_array<Bar>({{2, 4}, {1.25, 3}, {1.1, 2}, {1.1, 1}, {1.1, 0.5}});
constexpr double vast_factor = 10;
constexpr double unmoved_factor = 1.1;

/// A zero counts as half of its last digit, and "inf" or "nan" as very large.
double logarithm_of(Number number) {
  constexpr double huge = 100;
  return std::isfinite(number.value)
             ? std::clamp(std::log(std::max(std::abs(number.value), number.quantum / 2)), -huge,
                          huge)
             : huge;
}

struct Logarithms {
  explicit Logarithms(std::span<const Number> numbers) {
    std::vector<double> values;
    for (const Number& number : numbers) {
      values.push_back(logarithm_of(number));
      if (std::isfinite(number.value) && number.value != 0)
        rounding = std::max(rounding, number.quantum / 2 / std::abs(number.value));
    }
    least = std::ranges::min(values);
    most = std::ranges::max(values);
    middle = median(std::move(values)).value_or(0);
  }

  double least;
  double most;
  double middle;
  double rounding = 0;
};

}  // namespace

Shift shift_of(Number traced, std::span<const Number> unchanged, std::span<const Number> changed) {
  Logarithms before(unchanged);
  const Logarithms after(changed);
  const std::size_t runs = std::min(unchanged.size(), changed.size());
  double range = std::max(before.most - before.least, after.most - after.least);
  if (runs <= 2) {
    before.least = std::min(before.least, logarithm_of(traced));
    before.most = std::max(before.most, logarithm_of(traced));
  }
  if (runs == 1) range = before.most - before.least;
  const double gap = std::max(after.least - before.most, before.least - after.most) -
                     before.rounding - after.rounding;
  const Bar bar = bars.at(std::min(runs, bars.size()) - 1);
  Shift shift{.factor = std::exp(after.middle - before.middle),
              .is_large = gap >= std::log(bars.front().factor)};
  // A timer that holds only a launch is noisy, and a wait moves it by orders of magnitude.
  const double ranges =
      runs > 1 && std::exp(gap) >= vast_factor ? std::min(bar.ranges, 1.0) : bar.ranges;
  if (gap >= std::log(bar.factor) && gap >= ranges * range) {
    shift.kind = Shift::Kind::beyond_noise;
  } else if (shift.size() < unmoved_factor) {
    shift.kind = Shift::Kind::none;
  }
  return shift;
}

}  // namespace gputrace
