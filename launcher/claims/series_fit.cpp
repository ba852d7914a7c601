#include "launcher/claims/series_fit.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <utility>

namespace gputrace {
namespace {

/// Counts are tested on this many rows, which must each have one that is at least this plausible.
constexpr std::uint32_t most_counted_rows = 8;
constexpr double plausible_count = 3;
constexpr double greatest_rarity_in_order = 200;
/// Running means take time in proportion to rows times samples.
constexpr double most_running_work = 2e7;

/// Timings cluster, so the rows are not independent. Only a change that both sides make is
/// evidence.
double chance_of_same_change(const Fitter& row, double previous) {
  const double change = std::abs(row.number().value - previous);
  return change > 0 ? std::clamp(2 * row.number().quantum / change, 0.03, 0.7) : 1;
}

/// The rows come from one statement, even if they name no unit.
bool are_in_one_unit(const Tie& a, const Tie& b) {
  const double ratio = a.scale * a.summary.divisor / (b.scale * b.summary.divisor);
  return a.slip_size == b.slip_size && std::abs(ratio - 1) < 0.01;
}

std::optional<SeriesFit> fit_durations(const Series& series, Hypothesis hypothesis,
                                       const RowSummaries& summary_at) {
  SeriesFit all{.chance = 1};
  double changes = 1;
  double previous = 0;
  for (std::uint32_t i = 0; i < series.size(); ++i) {
    const Fitter row(series, i);
    const std::optional<Summary> summary = summary_at(i);
    std::optional<Tie> tie = summary ? row.fit(*summary, hypothesis, 10) : std::nullopt;
    if (!tie || (i > 0 && !are_in_one_unit(*tie, all.ties.front()))) return std::nullopt;
    all.chance = std::min(all.chance, tie->chance);
    if (i > 0) changes *= chance_of_same_change(row, previous);
    previous = row.number().value;
    all.ties.push_back(std::move(*tie));
  }
  all.chance *= changes;
  return all;
}

/// The chance that all rows give one count, or nothing if they do not.
std::optional<double> chance_of_one_count(const Series& series, Hypothesis hypothesis,
                                          const RowSummaries& summary_at) {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double chance = 1;
  double previous = 0;
  for (std::uint32_t i = 0; i < std::min(series.size(), 100U); ++i) {
    const Fitter row(series, i);
    const std::optional<Summary> summary = summary_at(i);
    if (!summary || !(summary->milliseconds > 0) || !std::isnormal(row.number().value))
      return std::nullopt;
    const double count =
        summary->milliseconds *
        (hypothesis == Hypothesis::rate ? row.number().value : 1 / row.number().value);
    // A clock of dates is read to a quarter of a microsecond.
    const double error =
        row.imprecision() + 2e-6 + 3e-4 * summary->leverage() / summary->milliseconds;
    low = std::max(low, count * (1 - error));
    high = std::min(high, count * (1 + error));
    if (low > high) return std::nullopt;
    if (i > 0)
      chance *= std::clamp(4 * error / std::abs(row.number().value / previous - 1), 0.01, 1.0);
    previous = row.number().value;
  }
  return chance;
}

std::optional<SeriesFit> fit_counts(const Series& series, Hypothesis hypothesis,
                                    const RowSummaries& summary_at) {
  const std::optional<double> one_count =
      series.size() > 1 ? chance_of_one_count(series, hypothesis, summary_at) : std::nullopt;
  const std::uint32_t tested = one_count ? 1 : std::min(series.size(), most_counted_rows);
  SeriesFit all{.chance = one_count.value_or(1)};
  for (std::uint32_t i = 0; i < tested; ++i) {
    const std::uint32_t position = series.size() - 1 - i * (series.size() / tested);
    const std::optional<Summary> summary = summary_at(position);
    const auto tie = summary ? Fitter(series, position).fit(*summary, hypothesis, plausible_count)
                             : std::nullopt;
    if (!tie && !one_count) return std::nullopt;
    if (tie) all.chance *= std::min(1.0, (i > 0 ? 5 : 1) * tie->chance);
  }
  return all;
}

/// One way to share a candidate's samples among the rows of a series.
struct Partition {
  double rarity = 1;
  std::function<Block(std::uint32_t)> block_at;
  /// Each row has all the samples so far.
  bool is_running = false;
};

Partition equal_blocks(double rarity, std::uint32_t start, std::uint32_t size) {
  return {rarity, [=](std::uint32_t i) { return Block{start + i * size, start + (i + 1) * size}; }};
}

std::vector<Partition> partitions_of(const Candidate& candidate, std::uint32_t rows) {
  const std::uint32_t count = candidate.size();
  const std::uint32_t size = count / rows;
  // Samples that fill no block are more often warm-ups than left over at the end.
  std::vector all{equal_blocks(1, count % rows, size)};
  if (candidate.shape > Candidate::Shape::user_reads && !candidate.is_running_total) return all;
  if (count % rows > 0) all.push_back(equal_blocks(3, 0, size));
  const bool can_run = 1.0 * rows * count <= most_running_work;
  if (can_run) all.push_back({4, [=](std::uint32_t i) { return Block{0, (i + 1) * size}; }, true});
  const auto natural = std::make_shared<const std::vector<Block>>(natural_blocks(candidate));
  if (natural->size() >= rows && natural->size() < count)
    all.push_back({natural->size() == rows ? 1.0 : 4.0,
                   [=](std::uint32_t i) { return (*natural)[natural->size() - rows + i]; }});
  if (size == 1) return all;
  all.insert(all.end(), {equal_blocks(4, count - rows, 1), equal_blocks(8, 0, 1)});
  // Every k-th round, counted from zero.
  for (const std::uint32_t k : std::set{(count + rows - 1) / rows, (count - 1) / (rows - 1)}) {
    if (k * (rows - 1) >= count) continue;
    all.push_back(
        {3, [=](std::uint32_t i) { return Block{std::max(i * k + 1, k) - k, i * k + 1}; }});
    if (can_run) all.push_back({6, [=](std::uint32_t i) { return Block{0, i * k + 1}; }, true});
  }
  return all;
}

}  // namespace

std::optional<SeriesFit> fit_rows(const Series& series, Hypothesis hypothesis,
                                  const RowSummaries& summary_at) {
  if (!needs_count(hypothesis)) return fit_durations(series, hypothesis, summary_at);
  std::optional<SeriesFit> all = fit_counts(series, hypothesis, summary_at);
  for (std::uint32_t i = 0; all && i < series.size(); ++i) {
    const std::optional<Summary> summary = summary_at(i);
    if (!summary) return std::nullopt;
    all->ties.push_back(Fitter(series, i).assume(*summary, hypothesis));
  }
  return all;
}

const std::vector<InOrder::Plan>& InOrder::plans_for(const Candidate& candidate,
                                                     std::uint32_t rows) {
  const auto [entry, is_new] = plans_.try_emplace({&candidate, rows});
  std::vector<Plan>& plans = entry->second;
  if (!is_new) return plans;
  Summarizer summarizer(candidate);
  for (const auto& [rarity, block_at, is_running] : partitions_of(candidate, rows)) {
    const auto [first, last] = block_at(rows - 1);
    for (Recipe recipe : recipes_for(candidate, first, last, pool_.percentiles())) {
      if (is_running && (recipe.statistic > Statistic::sum || recipe.runs != Recipe::Runs::all))
        continue;
      recipe.rarity *= rarity;
      if (const auto summary = summarizer.apply(recipe, first, last))
        plans.push_back({block_at, recipe, *summary});
    }
  }
  std::ranges::stable_sort(plans, {}, [](const Plan& plan) { return plan.recipe.rarity; });
  return plans;
}

std::optional<SeriesFit> InOrder::fit(const Series& series, const Candidate& candidate,
                                      Hypothesis hypothesis, double limit) {
  if (series.size() < 2 || candidate.size() < series.size()) return std::nullopt;
  const Fitter last_row(series, series.size() - 1);
  const std::vector<Window> windows = last_row.windows(hypothesis);
  const auto is_possible = [&](const Summary& summary) {
    if (needs_count(hypothesis))
      return summary.divisor == 1 && summary.rarity <= greatest_rarity_in_order;
    const double ms = std::abs(summary.milliseconds);
    return (hypothesis == Hypothesis::miscounted ||
            std::ranges::any_of(
                windows,
                [&](const Window& window) { return ms >= window.low && ms <= window.high; })) &&
           last_row.fit(summary, hypothesis, 10);
  };
  Summarizer summarizer(candidate);
  std::optional<SeriesFit> best;
  for (const Plan& plan : plans_for(candidate, series.size())) {
    if (!is_possible(plan.last_row)) continue;
    const RowSummaries summary_at = [&](std::uint32_t i) {
      const auto [first, last] = plan.block_at(i);
      return summarizer.apply(plan.recipe, first, last);
    };
    const double rarity = pool_.rarity_of(plan.last_row, series.label);
    // Most plans fail on the few rows whose counts are tested.
    if (needs_count(hypothesis) &&
        fit_counts(series, hypothesis, summary_at).value_or(SeriesFit{}).chance * rarity >= limit)
      continue;
    std::optional<SeriesFit> found = fit_rows(series, hypothesis, summary_at);
    if (!found || found->chance * rarity >= limit) continue;
    limit = found->chance *= rarity;
    best = std::move(found);
    if (limit < 1e-12) break;
  }
  return best;
}

}  // namespace gputrace
