// What the searches for a tie share. Each is in a file of its own, and gives a tie or nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "launcher/ties/fit.h"
#include "launcher/ties/limits.h"
#include "launcher/ties/pool.h"

namespace gputrace {

struct Search {
  const Pool& pool;
  const std::deque<Series>& output;
  /// The floats that the program formatted or divided.
  std::span<const trace::SeenValue> values;
  Ties& ties;
  /// How many series do not read as timings.
  double unlabelled = 0;
  std::int64_t comparisons_left = limits::comparisons;

  /// The greatest chance that a tie of a whole series may have.
  [[nodiscard]] double limit_for(const Series& series) const {
    return limits::chance_of_tie / (series.reads_as_claim ? 1 : std::max(unlabelled, 1.0));
  }
  /// The series' limit is divided among its rows, unless they are timings whose full values were
  /// seen.
  [[nodiscard]] double limit_for(Place place) const {
    const bool stands_alone = place.series->reads_as_claim && place.number().seen != nullptr;
    return limit_for(*place.series) / (stands_alone ? 1 : place.series->size());
  }

  /// Takes `count` from the budget of comparisons, and returns whether the budget allowed it.
  bool can_compare(std::size_t count) {
    return (comparisons_left -= static_cast<std::int64_t>(count)) >= 0;
  }

  /// Adds the tie, unless the number is a ratio of two times, such as a speed-up.
  void add(Place place, Tie tie);

  /// Tries `find` on each number of the series that has no tie.
  void for_each_untied(const Series& series, const auto& find) {
    for (std::uint32_t i = 0; i < series.size(); ++i) {
      if (ties.at({&series, i}) != nullptr) continue;
      if (std::optional<Tie> tie = find(Place{&series, i})) add({&series, i}, std::move(*tie));
    }
  }
};

/// One number against the pool, as printed or in another unit. In lookup.cpp.
std::optional<Tie> look_up(const Pool& pool, const Target& target, Hypothesis hypothesis,
                           double limit);
/// Compares a full value only with the run that had just ended when the value was seen. With just
/// one time to try, four digits can be enough, as in 0.01973. In lookup.cpp.
std::optional<Tie> look_up_last_run(const Pool& pool, const Target& target, double limit);

/// Each number of a series by itself, under a hypothesis that no look-up can test. In
/// one_by_one.cpp. `printed` are the times that some tied duration shows, which are tried first.
void tie_one_by_one(Search& search, const Series& series, Hypothesis hypothesis,
                    std::span<const Tie* const> printed);

/// Durations that add up others. In sums.cpp.
void tie_sums(Search& search);

/// Quotients of two times, and shares of a peak. In ratios.cpp.
void tie_ratios(Search& search);

/// Zeros and infinities, which have no digits to fit. In zeros.cpp.
void tie_failed_reads(Search& search);
void tie_times_cut_to_zero(Search& search);
/// The most milliseconds that a zero without a tie, such as "0 ms", can stand for. Zero if there is
/// none.
double longest_untied_zero(const Search& search);

/// What a known harness printed. In harness.cpp.
void tie_harness_results(Search& search, const std::deque<Discovery>& processes);

}  // namespace gputrace
