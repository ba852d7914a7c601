#include "launcher/ties/columns.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "launcher/support/statistics.h"
#include "launcher/ties/row_blocks.h"

namespace gputrace {
namespace {

/// Gives the time for each row.
using RowTimes = std::function<std::optional<Summary>(std::uint32_t)>;

struct ColumnFit {
  /// The chance of the fit, before correcting for the other times that were tried.
  double chance = 1;
  std::vector<Tie> ties;
};

/// The chance that a row fits, given that the two rows before it do. Timings cluster, and in a
/// sweep they grow by a constant factor, so a row that follows the trend is weak evidence.
class RowChance {
 public:
  double chance_of(double value, double width) {
    const double change = std::min(std::abs(value / last_ - 1), std::abs(value / expected_ - 1));
    const bool is_first = last_ == 0;
    expected_ = is_first ? 2 * value : value * value / last_;
    last_ = value;
    return is_first || !(change > 0) ? 1 : std::min(1.0, 2 * width / std::min(change, 1.0));
  }

 private:
  double last_ = 0;
  double expected_ = 0;
};

std::optional<ColumnFit> fit_durations(const Series& series, Hypothesis hypothesis,
                                       const RowTimes& time_at) {
  ColumnFit all;
  RowChance row_chance;
  double first_chance = 1;
  for (std::uint32_t i = 0; i < series.size(); ++i) {
    const Target row({&series, i});
    const std::optional<Summary> time = time_at(i);
    if (!time) return std::nullopt;
    std::optional<Fit> fit = row.fit(*time, hypothesis);
    // A row that rounds to zero is evidence neither for the fit nor against it.
    if (!fit && row.number().value == 0 && hypothesis == Hypothesis::as_printed && series.unit &&
        time->milliseconds < row.number().quantum * series.unit->milliseconds)
      fit = {{*time, row.basis(), false, 1 / (series.unit->milliseconds * time->divisor)}, 1};
    if (!fit) return std::nullopt;
    const Tie& first = i > 0 ? all.ties.front() : fit->tie;
    // One statement prints all the rows, so they must have the same scale even if no unit is named.
    if (std::abs(fit->tie.scale * time->divisor / (first.scale * first.summary.divisor) - 1) > 0.01)
      return std::nullopt;
    if (i == 0) first_chance = std::min(1.0, row.chance_of(*fit, hypothesis));
    all.chance *= row_chance.chance_of(row.number().value, fit->width);
    all.ties.push_back(std::move(fit->tie));
  }
  all.chance *= first_chance;
  return all;
}

/// The chance that all rows imply the same count, or nothing if they do not.
std::optional<double> chance_of_one_count(const Series& series, Hypothesis hypothesis,
                                          const RowTimes& time_at) {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double chance = 1;
  RowChance row_chance;
  for (std::uint32_t i = 0; i < series.size(); ++i) {
    const Target row({&series, i});
    const std::optional<Summary> time = time_at(i);
    const double value = row.number().value;
    if (!time || !(time->milliseconds > 0) || !std::isnormal(value) ||
        (hypothesis == Hypothesis::rate && row.is_constant()))
      return std::nullopt;
    const double count = time->milliseconds * (hypothesis == Hypothesis::rate ? value : 1 / value);
    const double error = row.imprecision() + greatest_error_of(*time);
    low = std::max(low, count * (1 - error));
    high = std::min(high, count * (1 + error));
    if (low > high) return std::nullopt;
    chance *= row_chance.chance_of(value, 2 * error);
  }
  return chance;
}

/// Fits if all rows imply the same count, or if each row's count is a round number.
std::optional<ColumnFit> fit_counts(const Series& series, Hypothesis hypothesis,
                                    const RowTimes& time_at, bool with_sizes, double limit) {
  constexpr std::uint32_t most_different_counts = 256;
  const std::optional<double> one_count = chance_of_one_count(series, hypothesis, time_at);
  if (!one_count && series.size() > most_different_counts) return std::nullopt;
  std::vector<double> chances;
  for (std::uint32_t i = series.size(); i-- > (one_count ? series.size() - 1 : 0);) {
    const std::optional<Summary> time = time_at(i);
    if (!time) return std::nullopt;
    const Target row({&series, i});
    const Count count = row.count_for(*time, hypothesis, with_sizes);
    chances.push_back(std::max(count.chance, count.by_ticks));
    // A full value is precise enough to prove alone that its count is round, so require that.
    const bool is_full = row.imprecision() < limits::double_error;
    if (!one_count && !(count.chance < (is_full ? limits::chance_of_tie : 1))) return std::nullopt;
  }
  if (one_count && *one_count < 1) chances.push_back(*one_count);
  ColumnFit all{combined_chance(chances)};
  for (std::uint32_t i = 0; i < series.size() && all.chance <= limit; ++i) {
    const Target row({&series, i});
    const std::optional<Summary> time = time_at(i);
    if (time) all.ties.push_back(row.tie_with_count(*time, hypothesis, row.number().value));
  }
  return all;
}

/// Collects the fits of one series, trying one group of times after another.
class Trial {
 public:
  Trial(Search& search, const Series& series, Hypothesis hypothesis)
      : search_(search),
        series_(series),
        hypothesis_(hypothesis),
        limit_(Target({&series, series.size() - 1}).tighten(search.limit_for(series))) {}

  /// Adds a group to the number of times tried. Returns false if that exceeds the limits.
  bool open_group(std::size_t size) {
    const bool is_costly = needs_count(hypothesis_);
    tried_ += static_cast<double>(size);
    return (!is_costly || tried_ <= limits::times_for_a_count) &&
           search_.can_compare(size * (is_costly ? 20 : 1));
  }

  void try_times(const RowTimes& time_at) {
    if (fits_.size() > 4 * limits::rivals) return;
    std::optional<ColumnFit> fit =
        needs_count(hypothesis_)
            ? fit_counts(series_, hypothesis_, time_at, tried_ <= limits::times_for_printed_sizes,
                         limit_ / tried_)
            : fit_durations(series_, hypothesis_, time_at);
    if (fit && fit->ties.size() == series_.size()) fits_.push_back(std::move(*fit));
  }

  /// Ties the series to the group's best fit, if that is beyond chance.
  bool accept_best() {
    std::vector<ColumnFit> fits = std::exchange(fits_, {});
    std::ranges::stable_sort(fits, {}, &ColumnFit::chance);
    if (fits.empty() || fits.front().chance * tried_ > limit_) return false;
    for (std::uint32_t i = 0; i < series_.size(); ++i) {
      Tie& tie = fits.front().ties[i];
      tie.chance = fits.front().chance * tried_;
      for (const ColumnFit& other : fits) {
        if (other.chance <= limits::rival_margin * fits.front().chance)
          tie.add_rival(other.ties[i].summary.formula);
      }
      search_.add({&series_, i}, tie);
    }
    return true;
  }

 private:
  Search& search_;
  const Series& series_;
  Hypothesis hypothesis_;
  double limit_;
  double tried_ = 0;
  std::vector<ColumnFit> fits_;
};

/// Tries the columns of durations that are tied, and have as many rows.
void try_printed_times(const Search& search, std::uint32_t rows, Trial& trial) {
  std::vector<const Series*> printed;
  for (const Series& times : search.output) {
    const Tie* const first = times.size() == rows ? search.ties.at({&times, 0}) : nullptr;
    if (first != nullptr && !first->is_rate) printed.push_back(&times);
  }
  if (!trial.open_group(printed.size())) return;
  for (const Series* times : printed) {
    trial.try_times([&](std::uint32_t i) {
      const Tie* const tie = search.ties.at({times, i});
      return tie != nullptr ? std::optional(tie->summary) : std::nullopt;
    });
  }
}

/// A quick test, by the last row's time.
bool may_fit(const Target& last_row, const Summary& time, std::uint32_t rows,
             Hypothesis hypothesis) {
  // Among two rows or two runs, any run is likely to be the least or the greatest.
  if (time.formula.statistic == Statistic::quantile && !last_row.meaning().label.statistic &&
      std::min(rows, time.formula.size()) < 3)
    return false;
  return needs_count(hypothesis) ? time.divisor == 1 : last_row.fit(time, hypothesis).has_value();
}

}  // namespace

const Columns::Plans& Columns::plans_for(std::uint32_t rows) {
  const auto [entry, is_new] = plans_.try_emplace(rows);
  const Pool& pool = search_.pool;
  for (const Candidate* timer : is_new ? pool.candidates() : std::span<const Candidate* const>()) {
    if (timer->size() < rows || !search_.can_compare(timer->size() / 16)) continue;
    Summarizer summarizer(*timer);
    for (const auto& [steps, block_at, is_running] : ways_to_share(*timer, rows)) {
      const auto [first, last] = block_at(rows - 1);
      const Steps family = pool.steps_of(*timer) + steps;
      for (const Recipe& recipe : recipes_for(*timer, first, last, pool.percentiles(),
                                              std::min(3, family_count - 1 - family))) {
        if (is_running && (recipe.statistic > Statistic::sum || recipe.runs != Recipe::Runs::all))
          continue;
        if (const auto summary = summarizer.apply(recipe, first, last))
          entry->second
              .at(static_cast<std::size_t>(family) + static_cast<std::size_t>(recipe.steps))
              .push_back({block_at, recipe, *summary});
      }
    }
  }
  return entry->second;
}

void Columns::tie(const Series& series, Hypothesis hypothesis) {
  const std::uint32_t rows = series.size();
  const auto is_tied = [&](std::uint32_t i) { return search_.ties.at({&series, i}) != nullptr; };
  if (rows < 2 || std::ranges::all_of(std::views::iota(0U, rows), is_tied)) return;
  Trial trial(search_, series, hypothesis);
  if (needs_count(hypothesis)) try_printed_times(search_, rows, trial);
  if (trial.accept_best()) return;

  const Target last_row({&series, rows - 1});
  for (const std::vector<Plan>& family : plans_for(rows)) {
    if (!trial.open_group(family.size())) return;
    for (const Plan& plan : family) {
      if (!may_fit(last_row, plan.last_row, rows, hypothesis)) continue;
      Summarizer summarizer(*plan.last_row.formula.candidate);
      trial.try_times([&](std::uint32_t i) {
        const auto [first, last] = plan.block_at(i);
        return summarizer.apply(plan.recipe, first, last);
      });
    }
    if (trial.accept_best()) return;
  }
}

}  // namespace gputrace
