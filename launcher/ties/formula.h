// How a program reduces a timer's runs to one time.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "launcher/output/label.h"
#include "launcher/timers/discover/candidate.h"

namespace gputrace {

/// A statistic of some of a candidate's samples.
struct Formula {
  const Candidate* candidate = nullptr;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Statistic statistic = Statistic::mean;
  /// For a quantile, its place among the sorted values, from zero. It may lie between two.
  double position = 0;

  [[nodiscard]] std::uint32_t size() const { return last - first; }
  bool operator==(const Formula&) const = default;
  /// Takes one value for each of the samples.
  [[nodiscard]] double of(std::vector<double> values) const;
};

struct Term;

/// A time that the program may have printed, or have made a rate from.
struct Summary {
  Formula formula;
  /// The launches, or the rounds of a loop, that it is divided by.
  double divisor = 1;
  double milliseconds = 0;
  /// The time if the samples had not been truncated to whole units first.
  double uncut_ms = 0;
  /// The time if the program stores clock values in doubles, as seconds and as milliseconds. That
  /// rounds a calendar time to about 240 ns. Zeros unless the timer is a host clock.
  std::array<double, 2> from_doubles_ms{};
  /// The time's resolution, if its samples were truncated to whole units.
  double grain_ms = 0;
  /// Null unless it is a sum of other times. `formula` is then that of the last term.
  std::shared_ptr<const std::vector<Term>> terms;

  /// How much the time changes if every sample changes by one.
  [[nodiscard]] double leverage() const {
    return (formula.statistic == Statistic::sum ? formula.size() : 1) / divisor;
  }
};

struct Tie;

struct Term {
  Summary summary;
  /// The term's own tie if it is also printed, or null.
  const Tie* tie = nullptr;
};

Summary sum_of(std::vector<Term> terms);

/// Whether its runs, or those of one of its terms, time GPU work.
bool involves_gpu(const Summary& time);

/// How many steps a formula is from the simplest: the mean or the sum of all a timer's runs, as it
/// is or per launch. Dropping the first run is one step, and so is taking a median.
using Steps = int;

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
  /// Each sample is truncated to a multiple of this. Zero means no truncation.
  double step_ms = 0;
  /// A position in the result of counts_in.
  std::uint8_t divisor = 0;
  Steps steps = 0;
};

/// What a program may divide a sample by, in order: 1; its launches; how often its middle, first
/// and last submissions repeat; all its submissions; its graph nodes; and how often the rarest of
/// its last few submissions repeats. For a harness's loop, also a half, a third and a quarter of
/// that last count, since one line may launch several times.
using Counts = std::array<std::uint32_t, 11>;
Counts counts_in(const Candidate& candidate, std::uint32_t sample);

/// The recipes of at most `most` steps that suit the samples from `first` up to `last`.
/// `percentiles` are those that the output names, as fractions.
std::vector<Recipe> recipes_for(const Candidate& candidate, std::uint32_t first, std::uint32_t last,
                                std::span<const double> percentiles, Steps most);

/// Applies recipes to blocks of one candidate's samples.
class Summarizer {
 public:
  explicit Summarizer(const Candidate& candidate);

  /// Nothing if the recipe does not apply.
  std::optional<Summary> apply(const Recipe& recipe, std::uint32_t first, std::uint32_t last);

 private:
  /// What the program does to each sample first.
  enum class Rounding : std::uint8_t {
    none,
    in_seconds,
    in_milliseconds,
    to_microseconds,
    to_milliseconds
  };

  [[nodiscard]] double sample(std::uint32_t position, Rounding rounding) const;
  double value_of(const Formula& formula, Rounding rounding);

  /// The last result is kept, since the next recipe mostly differs only in its divisor. A running
  /// mean goes on from the last sum, and so takes linear time.
  struct Last {
    Formula formula;
    double value = 0;
    long double sum = 0;
  };

  const Candidate& candidate_;
  bool is_python_ = false;
  std::array<Last, 5> last_{};
  std::uint32_t counted_sample_ = std::numeric_limits<std::uint32_t>::max();
  Counts counts_{};
};

}  // namespace gputrace
