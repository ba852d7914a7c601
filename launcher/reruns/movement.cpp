#include "launcher/reruns/movement.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "launcher/support/statistics.h"

namespace gputrace {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// A replayed clock has different whole seconds, so a double computed from it rounds differently.
constexpr double replay_error = 1e-5;
/// No number is taken to be known better than a float is.
constexpr double float_error = 2e-7;

/// "inf" and "nan" are equal, and far from all else.
double distance(double a, double b) {
  if (std::isfinite(a) && std::isfinite(b)) return std::abs(a - b);
  return std::isfinite(a) || std::isfinite(b) ? infinity : 0;
}

double logarithm_of_move(double from, double to) {
  if (distance(from, to) <= replay_error * std::min(std::abs(from), std::abs(to)) ||
      distance(from, to) == 0)
    return 0;
  const double factor = to / from;
  if (factor > 0 && std::isfinite(factor)) return std::log(factor);
  return std::abs(to) < std::abs(from) || !std::isfinite(from) ? -infinity : infinity;
}

/// The distance from `own` to `near`, as a share of that from `own` to `far`. Times and rates vary
/// by factors, and their differences by amounts, so both scales are tried.
double nearness(Number own, Number near, double far) {
  const double quantum = std::max({own.quantum, near.quantum, float_error * std::abs(own.value)});
  const double gap = distance(own.value, near.value) + quantum;
  const double by_amounts = gap / distance(own.value, far);
  const double by_factors =
      std::log1p(gap / std::min(own.value, near.value)) / std::abs(std::log(far / own.value));
  double least = 1;
  for (const double share : {by_amounts, own.value > 0 && near.value > 0 ? by_factors : 1})
    least = std::fmin(least, share);
  return least;
}

/// The chance that the move under true lengths is noise. The untraced run still has the faults, so
/// a number that they moved returns to its traced value there. A number that differed only in the
/// first run, such as a count of cache misses, does not.
double chance_of_faults(const Versions& number, Number corrected, Number stretched) {
  if (!number.alone) return 1;
  const double traced = number.traced.value;
  const Number alone{*number.alone, 0};
  const double is_back = nearness(number.traced, alone, corrected.value);
  if (is_back >= nearness(corrected, alone, traced) && std::isnormal(traced)) return 1;
  if (distance(alone.value, corrected.value) == 0) return 1;
  const double is_steady = nearness(corrected, stretched, traced);
  if (!number.with_waits) return is_steady;
  // A number that just switches between two values would pass all these tests by chance.
  if (alone.value == traced && *number.with_waits == corrected.value && std::isnormal(traced) &&
      stretched.value == corrected.value)
    return 1;
  const double is_cured = nearness(corrected, {*number.with_waits, 0}, traced);
  return std::min(is_steady, combined_chance(std::array{is_steady, is_back, is_cured}));
}

}  // namespace

Movement movement_of(const Versions& number) {
  const Number& traced = number.traced;
  const Number corrected = number.true_lengths.value_or(traced);
  const Number stretched = number.stretched.value_or(corrected);
  Movement found{
      .by_faults = logarithm_of_move(traced.value, corrected.value),
      .by_stretch = logarithm_of_move(corrected.value, stretched.value),
      .precision =
          std::max(corrected.quantum, stretched.quantum) / std::abs(corrected.value) + float_error};
  if (number.true_lengths && number.stretched) {
    found.chance = nearness(corrected, traced, stretched.value);
    if (found.by_faults != 0)
      found.chance = std::min(found.chance, chance_of_faults(number, corrected, stretched));
  }
  if (number.same_clocks) {
    // If the run with the same clocks shows noise, that overrides the other runs' evidence.
    const double chance = std::min(nearness(traced, *number.same_clocks, corrected.value),
                                   nearness(traced, *number.same_clocks, stretched.value));
    const bool is_steady = logarithm_of_move(traced.value, number.same_clocks->value) == 0;
    found.chance = is_steady ? std::min(found.chance, chance) : chance;
  }
  return found;
}

bool is_moved_by_waits(const Versions& number) {
  constexpr double tenfold = std::numbers::ln10;
  constexpr double nearest_share = 0.25;
  if (!number.alone || !number.with_waits) return false;
  const Number& traced = number.traced;
  const auto is_vast = [&](double from) {
    return std::abs(logarithm_of_move(std::max(from, traced.quantum / 2), *number.with_waits)) >=
           tenfold;
  };
  return is_vast(traced.value) && is_vast(*number.alone) &&
         nearness(traced, {*number.alone, 0}, *number.with_waits) <= nearest_share;
}

}  // namespace gputrace
