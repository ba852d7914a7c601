// How well one printed number fits one measured value.
#pragma once

#include "launcher/printed/candidate.h"

namespace gputrace {

/// A printed number, taken in one reading and one unit.
struct Claim {
  double milliseconds = 0;
  double quantum_ms = 0;
  /// It has no decimals, so it may have been cut off rather than rounded.
  bool is_integer = false;
  const Unit* unit = nullptr;

  /// No value further away can fit.
  [[nodiscard]] double reach() const;
  /// The chance that an unrelated number would fit as well, or infinity if it does not fit.
  [[nodiscard]] double chance(const Summary& summary, Candidate::Source source) const;
};

enum class Units : std::uint8_t {
  /// The printed unit or, if there is none, each in turn.
  as_printed,
  /// Each unit but the printed one.
  mistaken,
};

/// Leaves out readings with too few digits: two are needed beside the right unit, and else three.
std::vector<Claim> claims_of(const PrintedNumber& number, Units units);

}  // namespace gputrace
