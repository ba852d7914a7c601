#include "launcher/ties/formula.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

using Rank = Recipe::Rank;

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

void add_statistics(std::uint32_t skipped, std::span<const double> percentiles,
                    std::vector<Recipe>& recipes) {
  const auto add = [&](Statistic statistic, Steps steps, double fraction = 0, Rank rank = {}) {
    recipes.push_back({.skipped = skipped,
                       .statistic = statistic,
                       .fraction = fraction,
                       .rank = rank,
                       .steps = steps + static_cast<Steps>(std::min(skipped, 2U))});
  };
  add(Statistic::mean, 0);
  add(Statistic::sum, 0);
  for (const double fraction : {0.0, 0.5, 1.0}) add(Statistic::quantile, 1, fraction);
  add(Statistic::quantile, 1, 0.5, Rank::index);
  add(Statistic::quantile, 2, 0.5, Rank::below);
  add(Statistic::harmonic_mean, 1);
  for (const double fraction : percentiles) {
    for (const Rank rank : {Rank::interpolated, Rank::index, Rank::nearest, Rank::below})
      add(Statistic::quantile, 1, fraction, rank);
  }
}

/// The numbers of warm-ups to try. Programs drop a round number of runs, or keep a round number.
std::set<std::uint32_t> warm_ups_among(std::uint32_t count) {
  std::set<std::uint32_t> all{0, 1, 2, 3, 4, 5, 8, 10, 20, 25, 50, 100, count / 10, count / 2};
  for (const std::uint32_t kept : {10U, 20U, 30U, 40U, 50U, 60U, 100U, 200U, 500U, 1000U}) {
    if (kept < count && 3 * kept >= 2 * count) all.insert(count - kept);
  }
  return all;
}

/// A copy of each recipe for each distinct divisor in `counts`.
std::vector<Recipe> with_divisors(std::span<const Recipe> plain, const Counts& counts) {
  std::vector<Recipe> recipes;
  for (const Recipe& recipe : plain) {
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
      if (counts[kind] == 0 || std::count(counts.begin(), counts.begin() + kind, counts[kind]) > 0)
        continue;
      Recipe& divided = recipes.emplace_back(recipe);
      divided.divisor = static_cast<std::uint8_t>(kind);
      if (kind > 1) ++divided.steps;
    }
  }
  return recipes;
}

/// How often a sample repeats each of `most` submissions, from `position` on in the direction of
/// `step`. Other threads' submissions are skipped, unless there are no others.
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

/// Adds recipes that first truncate each sample, as duration_cast does.
void add_cut_recipes(std::vector<Recipe>& recipes) {
  for (Recipe recipe : std::vector(recipes)) {
    if (recipe.skipped > 1 || recipe.statistic > Statistic::sum) continue;
    ++recipe.steps;
    for (const double step_ms : {1e-3, 1.0}) {
      recipe.step_ms = step_ms;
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

Summary sum_of(std::vector<Term> terms) {
  Summary sum{terms.back().summary.formula};
  for (const auto& [term, tie] : terms) {
    sum.uncut_ms = sum.milliseconds += term.milliseconds;
    sum.grain_ms = std::max(sum.grain_ms, term.grain_ms);
    for (std::size_t i = 0; i < sum.from_doubles_ms.size(); ++i)
      sum.from_doubles_ms[i] +=
          term.from_doubles_ms[i] > 0 ? term.from_doubles_ms[i] : term.milliseconds;
  }
  sum.terms = std::make_shared<const std::vector<Term>>(std::move(terms));
  return sum;
}

bool involves_gpu(const Summary& time) {
  const Formula& runs = time.formula;
  // This is called for every row of a running mean, so check only the first and last runs.
  const std::uint32_t end = std::min(runs.size(), 64U);
  return runs.candidate->involves_gpu(runs.last - end, runs.last) ||
         runs.candidate->involves_gpu(runs.first, runs.first + end) ||
         (time.terms && std::ranges::any_of(*time.terms, [](const Term& term) {
            return involves_gpu(term.summary);
          }));
}

std::vector<Recipe> recipes_for(const Candidate& candidate, std::uint32_t first, std::uint32_t last,
                                std::span<const double> percentiles, Steps most) {
  const std::uint32_t count = last - first;
  const bool is_last_meant = count == 1 || candidate.is_running_total;
  std::vector<Recipe> plain{{.runs = Recipe::Runs::last, .steps = is_last_meant ? 0 : 1}};
  if (!is_last_meant) {
    plain.push_back({.runs = Recipe::Runs::first, .steps = 1});
    const std::set<std::uint32_t> usual = warm_ups_among(count);
    for (const std::uint32_t skipped : usual) {
      if (skipped + 1 < count) add_statistics(skipped, percentiles, plain);
    }
    for (std::uint32_t skipped = 0; skipped <= std::min(count / 2, limits::unusual_warm_ups);
         ++skipped) {
      if (usual.contains(skipped)) continue;
      for (const Statistic statistic : {Statistic::mean, Statistic::sum})
        plain.push_back({.skipped = skipped, .statistic = statistic, .steps = 3});
    }
  }
  if (candidate.source != Candidate::Source::cuda_events) add_cut_recipes(plain);
  std::vector<Recipe> all = with_divisors(plain, counts_in(candidate, last - 1));
  std::erase_if(all, [&](const Recipe& recipe) {
    return recipe.steps > most || (recipe.steps > 2 && count > limits::runs_for_all_formulas);
  });
  return all;
}

Summarizer::Summarizer(const Candidate& candidate) : candidate_(candidate) {
  // A process that made no GPU call is not worth reading symbols for.
  const ClockSite* const stop = candidate.whole().stop;
  is_python_ = stop != nullptr && !candidate.process->timeline.threads.empty() &&
               std::ranges::any_of(stop->stack->frames(), &Location::is_python);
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
  const double uncut = value_of(formula, Rounding::none);
  if (!std::isfinite(uncut)) return std::nullopt;
  Summary summary{formula, divisor, uncut / divisor, uncut / divisor};
  if (recipe.step_ms > 0) {
    const Rounding cut = recipe.step_ms < 1 ? Rounding::to_microseconds : Rounding::to_milliseconds;
    summary.milliseconds = value_of(formula, cut) / divisor;
    summary.grain_ms = recipe.step_ms * summary.leverage() / formula.size();
  } else if (!candidate_.whole().reads.empty()) {
    summary.from_doubles_ms = {value_of(formula, Rounding::in_seconds) / divisor,
                               value_of(formula, Rounding::in_milliseconds) / divisor};
  }
  return summary;
}

double Summarizer::sample(std::uint32_t position, Rounding rounding) const {
  const double exact = candidate_.samples[position].milliseconds;
  if (rounding == Rounding::none) return exact;
  if (rounding >= Rounding::to_microseconds) {
    const double step_ms = rounding == Rounding::to_microseconds ? 1e-3 : 1;
    return std::floor(exact / step_ms + 1e-7) * step_ms;
  }
  // Python converts the nanoseconds, and C adds the fraction to the seconds.
  const auto [start, stop] = candidate_.whole().reads[candidate_.position_in_whole(position)];
  const double per_second = rounding == Rounding::in_seconds ? 1 : 1e3;
  const auto held = [&](const ClockRead* read) {
    constexpr std::int64_t billion = 1'000'000'000;
    if (is_python_) return static_cast<double>(read->value) / 1e9 * per_second;
    const std::int64_t whole = read->value / billion;
    return static_cast<double>(whole) * per_second +
           static_cast<double>(read->value % billion) / (1e9 / per_second);
  };
  return (held(stop) - held(start)) * (1e3 / per_second);
}

double Summarizer::value_of(const Formula& formula, Rounding rounding) {
  if (formula.size() == 1) return sample(formula.first, rounding);
  Last& last = last_.at(static_cast<std::size_t>(rounding));
  if (last.formula == formula) return last.value;
  const Formula before = std::exchange(last.formula, formula);
  if (formula.statistic > Statistic::sum) {
    std::vector<double> values(formula.size());
    for (std::uint32_t i = 0; i < formula.size(); ++i)
      values[i] = sample(formula.first + i, rounding);
    return last.value = formula.of(std::move(values));
  }
  const bool goes_on = before.statistic <= Statistic::sum && before.first == formula.first &&
                       before.last <= formula.last;
  if (!goes_on) last.sum = 0;
  for (std::uint32_t i = goes_on ? before.last : formula.first; i < formula.last; ++i)
    last.sum += sample(i, rounding);
  return last.value = static_cast<double>(
             last.sum / (formula.statistic == Statistic::mean ? formula.size() : 1));
}

}  // namespace gputrace
