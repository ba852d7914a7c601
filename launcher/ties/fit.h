// Whether one number fits one time, and how narrowly.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "launcher/ties/counts.h"
#include "launcher/ties/limits.h"
#include "launcher/ties/tie.h"

namespace gputrace {

/// How the number may come from the time.
enum class Hypothesis : std::uint8_t {
  /// It is the time, in the printed unit or, if there is none, in any.
  as_printed,
  other_unit,
  /// It is the time, wrongly multiplied or divided by a count of the timer's runs or launches.
  miscounted,
  /// It is the time over a round count.
  per_item,
  /// It is a round count over the time.
  rate,
  /// It is labelled as a rate, but is inverted: the time over the count.
  upside_down,
};

constexpr bool needs_count(Hypothesis hypothesis) { return hypothesis >= Hypothesis::per_item; }

/// The largest relative error that the program's arithmetic can have added to the time.
double greatest_error_of(const Summary& summary);

struct Fit {
  /// Its chance is yet to be filled in.
  Tie tie;
  /// The relative width of the window around the time that holds the number.
  double width = 0;
};

/// A number to explain: its full value if that was seen, and otherwise its digits.
class Target {
 public:
  explicit Target(Place place);
  /// For a float that is not printed, and may be a time in any unit.
  Target(double value, Nanos seen_at);

  [[nodiscard]] const Meaning& meaning() const { return *meaning_; }
  /// The values that its text may mean, the likeliest first. "1,234" has two.
  [[nodiscard]] std::span<const Number> readings() const { return readings_; }
  [[nodiscard]] const Number& number() const { return readings_.front(); }
  [[nodiscard]] Basis basis() const { return basis_; }
  /// It is a full value, with more digits than a float has.
  [[nodiscard]] bool is_double() const {
    return number().quantum == 0 && static_cast<float>(number().value) != number().value;
  }
  /// Lowers a limit on chance that is meant for printed digits, if this number is a full double.
  [[nodiscard]] double tighten(double limit) const {
    return is_double() ? limit / limits::stricter_for_doubles : limit;
  }
  /// Its full value has too few digits to have been computed from a clock.
  [[nodiscard]] bool is_constant() const {
    return basis_ == Basis::value &&
           number().significant_digits < limits::digits_of_a_rounded_value;
  }
  /// When the program had it, so that it cannot come from later runs. `never` if that is unknown.
  [[nodiscard]] Nanos seen_at() const { return seen_at_; }
  /// The largest relative error from rounding.
  [[nodiscard]] double imprecision() const;
  /// The chance that a number is as round as this one is by itself, within the relative `error`.
  [[nodiscard]] double chance_as_a_count(double error) const;

  /// The milliseconds in each unit that the hypothesis allows.
  [[nodiscard]] std::span<const double> units(Hypothesis hypothesis) const;
  /// How many ways `fit` tries.
  [[nodiscard]] double tries(Hypothesis hypothesis) const;
  /// How far from a reading, in milliseconds, a time that fits it can lie.
  static double reach(const Number& reading, double unit);

  /// For a hypothesis that needs no count.
  [[nodiscard]] std::optional<Fit> fit(const Summary& summary, Hypothesis hypothesis) const;
  /// The chance that an unrelated number would fit one of `tried` times as well.
  [[nodiscard]] double chance_of(const Fit& fit, Hypothesis hypothesis, double tried = 1) const;

  /// For a hypothesis that needs a count: the roundest. `with_sizes` also tries printed sizes as
  /// factors.
  [[nodiscard]] Count count_for(const Summary& summary, Hypothesis hypothesis,
                                bool with_sizes) const;
  /// The tie for a number whose full value is `value`, whether or not the implied count is round.
  [[nodiscard]] Tie tie_with_count(const Summary& summary, Hypothesis hypothesis,
                                   double value) const;
  /// The full value that a count from `count_for` gives.
  [[nodiscard]] double value_for(const Summary& summary, Hypothesis hypothesis, double count) const;

 private:
  /// A time as the program may store it, with its relative error. A smaller error lets a less round
  /// count fit, so each way of storing it has its own error.
  struct HeldTime {
    double milliseconds;
    double error;
  };

  [[nodiscard]] std::optional<Fit> fit_in(double unit, const Number& reading,
                                          const Summary& summary) const;
  [[nodiscard]] std::vector<HeldTime> ways_to_hold(const Summary& summary) const;
  /// What a count may be a multiple of.
  [[nodiscard]] std::vector<double> factors_for(const Formula& runs) const;
  [[nodiscard]] std::optional<Fit> fit_miscounted(const Summary& summary) const;
  [[nodiscard]] double period_ms() const;
  /// The whole numbers that the program prints just before this one, or at its start.
  [[nodiscard]] const std::vector<std::uint64_t>& sizes() const;

  Place place_;
  const Meaning* meaning_;
  Basis basis_ = Basis::value;
  Nanos seen_at_ = never;
  std::vector<Number> readings_;
  std::vector<double> units_;
  std::vector<double> other_units_;
  mutable std::optional<std::vector<std::uint64_t>> sizes_;
};

}  // namespace gputrace
