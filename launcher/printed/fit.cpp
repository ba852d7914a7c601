#include "launcher/printed/fit.h"

#include <cmath>
#include <limits>

namespace gputrace {
namespace {

/// Unrelated durations are taken to be spread over six decades. This is their natural logarithm.
constexpr double spread = 13.8;
/// A float, and some additions of floats.
constexpr double float_error = 2e-6;
/// Programs cut intervals to whole microseconds, and a double counts from 1970 in steps of 238 ns.
constexpr double clock_error_ms = 1e-3;

double rounding_of(const Claim& claim) {
  // A count of whole milliseconds may be printed with decimals, or as seconds.
  const bool is_whole_ms = std::abs(std::remainder(claim.milliseconds, 1.0)) < 1e-9;
  const double last_digit = claim.quantum_ms * (claim.is_integer ? 1 : 0.5);
  return std::max(last_digit, is_whole_ms ? 1.0 : 0.0) + claim.milliseconds * float_error;
}

}  // namespace

double Claim::reach() const { return rounding_of(*this) + clock_error_ms + milliseconds * 1e-3; }

double Claim::chance(const Summary& summary, bool is_host_clock) const {
  const double distance = std::abs(milliseconds - std::abs(summary.milliseconds));
  const double allowed = rounding_of(*this) + (is_host_clock ? clock_error_ms * summary.leverage : 0);
  if (std::isnan(distance) || distance > allowed) return std::numeric_limits<double>::infinity();
  return std::max(2 * distance, quantum_ms) / milliseconds / spread;
}

std::vector<Claim> claims_of(const PrintedNumber& number, Units units) {
  std::vector<Claim> claims;
  if (units == Units::mistaken && number.unit == nullptr) return claims;
  for (const Unit& unit : all_units) {
    const bool is_printed = &unit == number.unit;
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
