// How a program boils a timer's runs down to one time.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

enum class Statistic : std::uint8_t {
  mean,
  sum,
  /// A minimum, a median, a percentile or a maximum.
  quantile,
  /// What the mean of several rates makes of their times.
  harmonic_mean,
};

/// A statistic of some of a candidate's samples.
struct Formula {
  const Candidate* candidate = nullptr;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Statistic statistic = Statistic::mean;
  /// For a quantile, its place among the sorted values, from zero. It may lie between two.
  double position = 0;

  [[nodiscard]] std::uint32_t size() const { return last - first; }
  /// Takes one value for each of the samples.
  [[nodiscard]] double of(std::vector<double> values) const;
};

/// A time that the program may have printed, or have made a rate from.
struct Summary {
  Formula formula;
  /// The launches, or the rounds of a loop, that it is divided by.
  double divisor = 1;
  double milliseconds = 0;
  /// What it would be if the samples had not been cut to whole units first.
  double uncut_ms = 0;
  /// How unlikely a program is to print this, rather than the candidate's other summaries.
  double rarity = 1;

  /// What it is if the program holds dates in doubles, which round them to 238 ns. Otherwise zero.
  double from_doubles_ms = 0;

  /// How far it moves if every sample moves by one.
  [[nodiscard]] double leverage() const {
    return (formula.statistic == Statistic::sum ? formula.size() : 1) / divisor;
  }
};

/// A way to make a Summary from any block of samples.
struct Recipe {
  enum class Runs : std::uint8_t { all, first, last };
  /// How a quantile's fraction becomes a position.
  enum class Rank : std::uint8_t { interpolated, index, nearest, below };

  Runs runs = Runs::all;
  /// Warm-ups that are dropped.
  std::uint32_t skipped = 0;
  Statistic statistic = Statistic::mean;
  double fraction = 0;
  Rank rank = Rank::interpolated;
  /// Each sample is cut to a multiple of this, unless it is zero.
  double step_ms = 0;
  /// A position in the result of counts_in.
  std::uint8_t divisor = 0;
  double rarity = 1;
};

/// What a program may divide a sample by: one, its launches, how often the middle, first and last
/// submission came from their places, all its submissions, the nodes of its graphs, and how often
/// the rarest of its last few came. A harness's loop may also have gone round a half, a third or a
/// quarter as often as that, if one line launches several times.
using Counts = std::array<std::uint32_t, 11>;
Counts counts_in(const Candidate& candidate, std::uint32_t sample);

/// The recipes that suit the samples from `first` up to `last`. Fewer are tried for a candidate
/// that looks less like a timer. `percentiles` are those that the output names, as fractions.
std::vector<Recipe> recipes_for(const Candidate& candidate, std::uint32_t first, std::uint32_t last,
                                std::span<const double> percentiles);

/// One sample by itself.
Summary summary_of(const Candidate& candidate, std::uint32_t sample, double rarity);

/// Applies recipes to blocks of one candidate's samples.
class Summarizer {
 public:
  explicit Summarizer(const Candidate& candidate) : candidate_(candidate) {}

  /// Nothing if the recipe does not apply.
  std::optional<Summary> apply(const Recipe& recipe, std::uint32_t first, std::uint32_t last);

 private:
  [[nodiscard]] double value_of(const Formula& formula, double step_ms) const;
  [[nodiscard]] double value_from_doubles(const Formula& formula) const;

  const Candidate& candidate_;
  /// Successive recipes mostly differ only in their divisor.
  std::tuple<std::uint32_t, std::uint32_t, Statistic, double> last_formula_;
  double last_value_ = 0;
  double last_from_doubles_ = 0;
  std::uint32_t counted_sample_ = std::numeric_limits<std::uint32_t>::max();
  Counts counts_{};
};

}  // namespace gputrace
