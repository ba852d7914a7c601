// Tells whether a change to the clocks has moved a number, or noise has.
//
// A number computed from clocks is the same in two runs with the same clocks, and nearly the same
// in two with nearly the same clocks. Noise differs about as much between any two runs. So the
// chance of noise is the difference between similar runs over that between dissimilar ones.
#pragma once

#include <optional>

#include "launcher/output/digits.h"

namespace gputrace {

/// One number, in each kind of run that was made.
struct Versions {
  Number traced;
  std::optional<Number> true_lengths;
  std::optional<Number> stretched;
  std::optional<Number> same_clocks;
  std::optional<double> alone;
  std::optional<double> with_waits;
};

struct Movement {
  /// The natural logarithms of the factors by which the true lengths have moved it, and by which
  /// the stretch has moved it from there. They are infinite for a move from or to zero.
  double by_faults = 0;
  double by_stretch = 0;
  /// How exactly `by_stretch` is known.
  double precision = 0;
  /// The chance that noise alone would give these values.
  double chance = 1;

  [[nodiscard]] bool has_moved() const { return by_faults != 0 || by_stretch != 0; }
};

Movement movement_of(const Versions& number);

/// Whether real waits moved the number tenfold. Without a replay, only such a move stands out from
/// the machine's noise.
bool is_moved_by_waits(const Versions& number);

}  // namespace gputrace
