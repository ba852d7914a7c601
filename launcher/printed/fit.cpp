#include "launcher/printed/fit.h"

#include <cmath>
#include <limits>

namespace gputrace {
namespace {

/// Unrelated durations are taken to be spread over six decades. This is their natural logarithm.
constexpr double spread = 13.8;
/// A float, and some additions of floats.
constexpr double float_error = 2e-6;
/// A double counts the seconds since 1970 in steps of this.
constexpr double calendar_step_ms = 238e-6;
/// Programs cut each interval to whole microseconds, and then take sums and means.
constexpr double truncation_ms = 1e-3;
/// How much likelier a program is to print a value as it is.
constexpr double truncation_rarity = 10;

double rounding_of(const Claim& claim) {
  // A count of whole milliseconds or microseconds may be printed in a larger unit.
  double error = claim.quantum_ms * (claim.is_integer ? 1 : 0.5);
  for (const double step : {1.0, truncation_ms}) {
    const double steps = claim.milliseconds / step;
    if (std::abs(steps - std::round(steps)) < steps * 1e-12) error = std::max(error, step);
  }
  return error + claim.milliseconds * float_error;
}

}  // namespace

double Claim::reach() const { return rounding_of(*this) + truncation_ms + milliseconds * 1e-3; }

double Claim::chance(const Summary& summary, Candidate::Source source) const {
  using Source = Candidate::Source;
  const double distance = std::abs(milliseconds - std::abs(summary.milliseconds));
  const double chance = std::max(2 * distance, quantum_ms) / milliseconds / spread;
  const double exact = rounding_of(*this) +
                       (source == Source::calendar_clock ? calendar_step_ms * summary.leverage : 0);
  if (distance <= exact) return chance;
  if (source != Source::cuda_events && distance <= exact + truncation_ms * summary.leverage)
    return chance * truncation_rarity;
  return std::numeric_limits<double>::infinity();
}

std::vector<Claim> claims_of(const PrintedNumber& number, Units units) {
  std::vector<Claim> claims;
  if (units == Units::mistaken && number.unit == nullptr) return claims;
  for (const Unit& unit : all_units) {
    const bool is_printed = number.unit != nullptr && &unit == number.unit;
    if (number.unit != nullptr && is_printed == (units == Units::mistaken)) continue;
    for (const Number& reading : number.readings) {
      if (reading.significant_digits < (is_printed ? 2 : 3)) continue;
      claims.push_back({reading.value * unit.milliseconds, reading.quantum * unit.milliseconds,
                        reading.quantum == 1, &unit});
    }
  }
  return claims;
}

}  // namespace gputrace
