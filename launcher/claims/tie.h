// How a printed number comes from a timer's runs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "launcher/claims/formula.h"

namespace gputrace {

/// A mistake on the way from the runs to the number.
enum class Slip : std::uint8_t {
  none,
  /// It is in one unit and labelled with another.
  unit,
  /// By a count, once too often.
  multiplied,
  divided,
  /// To whole units, which lost much or all of it.
  cut,
};

struct Tie {
  /// The evidence for it, from the strongest.
  enum class Basis : std::uint8_t {
    /// It fits too closely for chance.
    arithmetic,
    /// It is a rate beside a time that is tied, and they give a plausible count.
    neighbour,
    /// It fits, and the timer would otherwise have gone unprinted.
    elimination,
    /// Nothing fits, and only one timer is left. That can refute a number, but not confirm it.
    presumed,
  };

  Summary summary;
  /// Without a slip, a duration is `scale` times the formula's value in milliseconds, and a rate is
  /// `scale` over it. NaN if that is unknown.
  double scale = 1;
  /// The chance that an unrelated number would fit the summary as well.
  double chance = 0;
  Basis basis = Basis::arithmetic;
  Slip slip = Slip::none;
  /// The count that was misapplied, or the milliseconds in the unit that the number is really in.
  double slip_size = 0;
  /// It is divided by this count, of which neither the trace nor the label gives a sign.
  double unexplained_count = 0;
  /// Other runs that explain it nearly as well.
  std::optional<Formula> rival;
  /// If it adds up other printed times, their ties. The summary is then their sum, with the last
  /// one's formula.
  std::vector<const Tie*> parts;
  /// The same, if it adds up timers that are not printed by themselves.
  std::vector<Summary> terms;

  [[nodiscard]] bool is_sum() const { return !parts.empty() || !terms.empty(); }
};

}  // namespace gputrace
