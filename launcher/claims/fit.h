// How well one printed number fits one measured value.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "launcher/claims/counts.h"
#include "launcher/claims/numbers.h"
#include "launcher/claims/tie.h"

namespace gputrace {

/// How the number may come from the value.
enum class Hypothesis : std::uint8_t {
  /// It is the value, in the printed unit or, if there is none, in any.
  as_printed,
  other_unit,
  /// It is the value, multiplied or divided by one of its counts.
  miscounted,
  /// It is the value over a round count.
  per_item,
  /// It is a round count over the value.
  rate,
};

constexpr bool needs_count(Hypothesis hypothesis) { return hypothesis >= Hypothesis::per_item; }

/// Milliseconds.
struct Window {
  double low = 0;
  double middle = 0;
  double high = 0;
};

class Fitter {
 public:
  Fitter(const Series& series, std::uint32_t position);

  /// Nothing unless it fits with a chance within `limit`.
  [[nodiscard]] std::optional<Tie> fit(const Summary& summary, Hypothesis hypothesis,
                                       double limit) const;

  /// For a hypothesis that needs a count: the tie, whatever count that makes.
  [[nodiscard]] Tie assume(const Summary& summary, Hypothesis hypothesis) const;

  /// For the first two hypotheses: no value outside these can fit.
  [[nodiscard]] std::vector<Window> windows(Hypothesis hypothesis) const;

  /// The likeliest reading.
  [[nodiscard]] const Number& number() const { return readings_.front(); }
  /// The share by which it may be off through rounding.
  [[nodiscard]] double imprecision() const;

 private:
  [[nodiscard]] std::vector<double> units(Hypothesis hypothesis) const;
  [[nodiscard]] std::optional<Tie> fit_duration(const Summary& summary,
                                                Hypothesis hypothesis) const;
  [[nodiscard]] std::optional<Tie> fit_miscounted(const Summary& summary) const;
  [[nodiscard]] std::optional<Tie> fit_count(const Summary& summary, Hypothesis hypothesis,
                                             double limit) const;
  /// For a time that is known to within a share `error`.
  [[nodiscard]] std::optional<Count> count_for(double ms, double error,
                                               std::span<const double> factors,
                                               Hypothesis hypothesis, double limit) const;
  /// The whole numbers that the program prints just before this one, or at its start.
  [[nodiscard]] const std::vector<std::uint64_t>& sizes() const;

  const Series& series_;
  std::uint32_t position_;
  std::vector<Number> readings_;
  mutable std::optional<std::vector<std::uint64_t>> sizes_;
};

}  // namespace gputrace
