#include "launcher/claims/formula.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace gputrace {
namespace {

using Rank = Recipe::Rank;

/// Of more samples than this, quantiles are tried only with and without the first.
constexpr std::uint32_t many_samples = 20'000;

double position_of(const Recipe& recipe, double count) {
  const double between = recipe.fraction * (count - 1);
  switch (recipe.rank) {
    case Rank::index:
      return std::min(std::floor(recipe.fraction * count + 1e-9), count - 1);
    case Rank::nearest:
      return std::max(std::ceil(recipe.fraction * count - 1e-9) - 1, 0.0);
    case Rank::below:
      return std::floor(between + 1e-9);
    case Rank::interpolated:
      break;
  }
  return between;
}

void add_statistics(std::uint32_t skipped, double rarity, bool with_quantiles,
                    std::span<const double> percentiles, std::vector<Recipe>& recipes) {
  const auto add = [&](Statistic statistic, double own, double fraction = 0, Rank rank = {}) {
    recipes.push_back({.skipped = skipped,
                       .statistic = statistic,
                       .fraction = fraction,
                       .rank = rank,
                       .rarity = own * rarity});
  };
  add(Statistic::mean, 3);
  add(Statistic::sum, 6);
  add(Statistic::harmonic_mean, 12);
  if (!with_quantiles) return;
  add(Statistic::quantile, 6, 0);
  add(Statistic::quantile, 12, 1);
  add(Statistic::quantile, 8, 0.5);
  add(Statistic::quantile, 12, 0.5, Rank::index);
  add(Statistic::quantile, 24, 0.5, Rank::below);
  for (const double fraction : percentiles) {
    for (const Rank rank : {Rank::interpolated, Rank::index, Rank::nearest, Rank::below})
      add(Statistic::quantile, 24, fraction, rank);
  }
}

/// Programs drop a round number of runs, or keep one.
std::set<std::uint32_t> warm_ups_among(std::uint32_t count) {
  std::set<std::uint32_t> all{0, 1, 2, 3, 4, 5, 8, 10, 20, 25, 50, 100, count / 10, count / 2};
  for (const std::uint32_t kept : {10U, 20U, 30U, 40U, 50U, 60U, 100U, 200U, 500U, 1000U}) {
    if (kept < count && 3 * kept >= 2 * count) all.insert(count - kept);
  }
  return all;
}

/// Each recipe, over each different count.
std::vector<Recipe> with_divisors(std::span<const Recipe> plain, const Counts& counts) {
  std::vector<Recipe> recipes;
  for (const Recipe& recipe : plain) {
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
      if (counts[kind] == 0 || std::count(counts.begin(), counts.begin() + kind, counts[kind]) > 0)
        continue;
      Recipe& divided = recipes.emplace_back(recipe);
      divided.divisor = static_cast<std::uint8_t>(kind);
      if (kind > 0) divided.rarity *= kind == 1 ? 1.25 : 3;
    }
  }
  return recipes;
}

/// How often a sample repeats each of `most` submissions, from `position` on in the direction of
/// `step`. Those of other threads are passed over, unless there are only such.
std::vector<std::uint32_t> repeats_near(const Candidate& candidate, std::uint32_t sample,
                                        WorkIndex position, int step, std::size_t most = 1) {
  constexpr int most_steps = 32;
  const WorkRange work = candidate.samples[sample].work;
  const WorkSums& sums = candidate.process->sums;
  std::vector<std::uint32_t> repeats;
  for (int steps = 0; steps < most_steps && repeats.size() < most; ++steps) {
    const WorkIndex index = position + static_cast<WorkIndex>(steps * step);
    if (index < work.first || index >= work.last) break;
    if (candidate.reads.empty() ||
        candidate.process->timeline.work[index].thread == candidate.reads[sample].first->thread)
      repeats.push_back(sums.repeats(work, index));
  }
  if (repeats.empty()) repeats.push_back(sums.repeats(work, position));
  return repeats;
}

/// As duration_cast does.
void add_cut_recipes(std::vector<Recipe>& recipes) {
  for (Recipe recipe : std::vector(recipes)) {
    if (recipe.skipped > 1 || recipe.statistic > Statistic::sum) continue;
    for (const double step_ms : {1e-3, 1.0}) {
      recipe.step_ms = step_ms;
      recipe.rarity *= 3;
      recipes.push_back(recipe);
    }
  }
}

}  // namespace

double Formula::of(std::vector<double> values) const {
  const auto count = static_cast<double>(values.size());
  if (statistic == Statistic::harmonic_mean)
    return count / std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                         [](double value) { return 1 / value; });
  if (statistic != Statistic::quantile)
    return std::reduce(values.begin(), values.end()) / (statistic == Statistic::mean ? count : 1);
  const auto lower = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, lower);
  const double share = position - std::floor(position);
  return share > 0 ? std::lerp(*lower, *std::min_element(lower + 1, values.end()), share) : *lower;
}

Counts counts_in(const Candidate& candidate, std::uint32_t sample) {
  const WorkRange work = candidate.samples[sample].work;
  if (work.size() == 0) return {1};
  const WorkSums& sums = candidate.process->sums;
  const Work& first = candidate.process->timeline.work[work.first];
  const Work& last = candidate.process->timeline.work[work.last - 1];
  const bool has_graph = std::max<std::uint32_t>(first.activity_count, last.activity_count) > 1 &&
                         first.first_activity <= last.first_activity;
  const std::uint32_t nodes =
      has_graph ? last.first_activity + last.activity_count - first.first_activity : 0;
  if (work.size() == 1) return {1, 0, 0, 0, 0, 0, nodes};
  Counts counts{1,
                sums.count(work).computing,
                repeats_near(candidate, sample, work.first + work.size() / 2, -1).front(),
                repeats_near(candidate, sample, work.first, 1).front(),
                0,
                work.size(),
                nodes};
  const std::vector<std::uint32_t> last_few =
      repeats_near(candidate, sample, work.last - 1, -1, 12);
  counts[4] = last_few.front();
  counts[7] = std::ranges::min(last_few, {},
                               [](std::uint32_t count) { return std::pair(count == 1, count); });
  for (std::uint32_t launches = 2; candidate.is_a_harness_loop() && launches <= 4; ++launches)
    counts.at(6 + launches) = counts[7] % launches == 0 ? counts[7] / launches : 0;
  return counts;
}

std::vector<Recipe> recipes_for(const Candidate& candidate, std::uint32_t first, std::uint32_t last,
                                std::span<const double> percentiles) {
  const std::uint32_t count = last - first;
  const bool is_the_users = candidate.shape <= Candidate::Shape::user_reads;
  std::vector<Recipe> plain{{.runs = Recipe::Runs::last, .rarity = count == 1 ? 1.0 : 3.0}};
  if (count > 1 && !candidate.is_running_total) {
    plain.push_back({.runs = Recipe::Runs::first, .rarity = 12});
    for (const std::uint32_t skipped : warm_ups_among(count)) {
      if (skipped + 1 >= count || (skipped > 1 && !is_the_users && count > many_samples)) break;
      const double rarity = skipped < 2 ? 1 + 4.0 * skipped : 30;
      add_statistics(skipped, rarity, skipped < 2 || count <= many_samples,
                     is_the_users ? percentiles : std::span<const double>(), plain);
    }
  }
  if (is_the_users && candidate.source != Candidate::Source::cuda_events) add_cut_recipes(plain);

  return with_divisors(plain, counts_in(candidate, last - 1));
}

Summary summary_of(const Candidate& candidate, std::uint32_t sample, double rarity) {
  return Summarizer(candidate)
      .apply({.rarity = rarity}, sample, sample + 1)
      .value_or(Summary{{&candidate, sample, sample + 1}});
}

std::optional<Summary> Summarizer::apply(const Recipe& recipe, std::uint32_t first,
                                         std::uint32_t last) {
  Formula formula{&candidate_, first + recipe.skipped, last, recipe.statistic};
  if (formula.first >= last) return std::nullopt;
  if (recipe.runs == Recipe::Runs::first) formula.last = formula.first + 1;
  if (recipe.runs == Recipe::Runs::last) formula.first = last - 1;
  formula.position = position_of(recipe, formula.size());
  if (recipe.divisor > 0 && std::exchange(counted_sample_, formula.last - 1) != formula.last - 1)
    counts_ = counts_in(candidate_, counted_sample_);
  const double divisor = recipe.divisor > 0 ? std::max(counts_[recipe.divisor], 1U) : 1;
  const std::tuple key(formula.first, formula.last, formula.statistic, formula.position);
  if (std::exchange(last_formula_, key) != key) {
    last_value_ = value_of(formula, 0);
    last_from_doubles_ = value_from_doubles(formula);
  }
  const double value = recipe.step_ms > 0 ? value_of(formula, recipe.step_ms) : last_value_;
  if (!std::isfinite(value)) return std::nullopt;
  return Summary{formula,         divisor,
                 value / divisor, last_value_ / divisor,
                 recipe.rarity,   recipe.step_ms > 0 ? 0 : last_from_doubles_ / divisor};
}

double Summarizer::value_from_doubles(const Formula& formula) const {
  if (candidate_.source != Candidate::Source::calendar_clock || formula.size() > many_samples)
    return 0;
  const auto seconds = [](const ClockRead* read) {
    return static_cast<double>(static_cast<long double>(read->value) / 1e9L);
  };
  std::vector<double> values;
  for (std::uint32_t i = formula.first; i < formula.last; ++i) {
    const auto [start, stop] = candidate_.whole().reads[candidate_.position_in_whole(i)];
    values.push_back(1e3 * (seconds(stop) - seconds(start)));
  }
  return formula.of(std::move(values));
}

double Summarizer::value_of(const Formula& formula, double step_ms) const {
  const auto cut = [&](const Sample& sample) {
    return step_ms > 0 ? std::floor(sample.milliseconds / step_ms + 1e-7) * step_ms
                       : sample.milliseconds;
  };
  if (formula.size() == 1) return cut(candidate_.samples[formula.first]);
  std::vector<double> values(formula.size());
  std::ranges::transform(std::span(candidate_.samples).subspan(formula.first, formula.size()),
                         values.begin(), cut);
  return formula.of(std::move(values));
}

}  // namespace gputrace
