// Tells whether a change to the clocks has moved a number, or noise has.
//
// A number that is made from clocks is the same in two runs with the same clocks, and nearly the
// same in two with nearly the same clocks. One that is noise differs as much between any two runs.
// So the chance of noise is a small difference over a large one.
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
  /// That noise would behave so.
  double chance = 1;

  [[nodiscard]] bool has_moved() const { return by_faults != 0 || by_stretch != 0; }
};

Movement movement_of(const Versions& number);

/// Where no clock was replayed, only a vast move by real waits stands out from a machine's noise.
bool is_moved_by_waits(const Versions& number);

}  // namespace gputrace
