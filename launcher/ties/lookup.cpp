// Looks one number up among the pool's times.

#include <algorithm>
#include <cmath>

#include "launcher/ties/search.h"

namespace gputrace {
namespace {

struct Found {
  Fit fit;
  Steps family = 0;
};

/// A label proves nothing, but among formulas that fit equally it says which is meant.
bool is_meant(const Formula& runs, const Label& label) {
  if (!label.statistic) return runs.size() == 1 || runs.statistic <= Statistic::sum;
  return runs.size() > 1 && runs.statistic == label.statistic &&
         (runs.statistic != Statistic::quantile ||
          std::abs(runs.position - label.fraction * (runs.size() - 1)) <= 1);
}

Nanos end_of(const Found& found) {
  const Formula& runs = found.fit.tie.summary.formula;
  return runs.candidate->time_of(runs.last - 1);
}

/// Adds the family's times that fit with a chance within `limit`.
void add_fits(const Pool& pool, const Target& target, Hypothesis hypothesis, Steps family,
              double limit, std::vector<Found>& all) {
  const auto try_summary = [&](const Summary& summary) {
    std::optional<Fit> fit = target.fit(summary, hypothesis);
    if (!fit) return;
    fit->tie.chance = pool.chance(fit->width, family) * target.tries(hypothesis);
    Found found{std::move(*fit), family};
    if (found.fit.tie.chance <= limit && end_of(found) <= target.seen_at())
      all.push_back(std::move(found));
  };
  for (const double unit : target.units(hypothesis)) {
    for (const Number& reading : target.readings()) {
      if (std::isnormal(reading.value))
        pool.visit_near(std::abs(reading.value) * unit, Target::reach(reading, unit), family,
                        try_summary);
    }
  }
}

const Found* plainest_of(std::span<const Found> all, const Target& target) {
  const Label& label = target.meaning().label;
  return &*std::ranges::min_element(all, {}, [&](const Found& found) {
    const Formula& runs = found.fit.tie.summary.formula;
    const bool is_on_the_cpu = runs.candidate->shape == Candidate::Shape::cpu_timer;
    // Event times are coarse, so runs are often equal. Prefer the last run before the value's use.
    return std::tuple(found.family, is_on_the_cpu != (label.is_cpu_work && !label.is_gpu_work),
                      !is_meant(runs, label), found.fit.width,
                      target.seen_at() < never ? -end_of(found) : 0);
  });
}

/// Whether `other` identifies the runs better than `chosen`, with the same value. A minimum or a
/// median also equals a single run, and may be the same for one row as for all rows.
bool is_more_exact(const Found& other, const Found& chosen, const Target& target) {
  const Formula& own = chosen.fit.tie.summary.formula;
  const Formula& runs = other.fit.tie.summary.formula;
  if (runs.candidate != own.candidate ||
      other.fit.tie.summary.uncut_ms != chosen.fit.tie.summary.uncut_ms)
    return false;
  // Prefer a median to a single run if its runs are the last before the value's use, and more runs
  // follow.
  if (own.size() == 1)
    return runs.position > 1 && runs.position < runs.size() - 2 && end_of(other) > end_of(chosen) &&
           runs.last < runs.candidate->size() &&
           runs.candidate->time_of(runs.last) > target.seen_at();
  return own.statistic == Statistic::quantile && own.size() == own.candidate->size() &&
         is_meant(runs, target.meaning().label) && other.family <= chosen.family + 1 &&
         2 * runs.size() <= own.size();
}

bool may_be_a_size(const Target& target) {
  return !target.meaning().reads_as_claim && target.number().quantum > 0 &&
         target.chance_as_a_count(limits::float_error) <= limits::chance_of_tie;
}

}  // namespace

void Search::add(Place place, Tie tie) {
  const bool is_ratio =
      tie.is_rate && place.series->kind == Meaning::Kind::unknown &&
      look_up(pool, Target(tie.scale, never), Hypothesis::as_printed, limits::chance_of_ratio);
  if (!is_ratio) ties.add(place, std::move(tie));
}

std::optional<Tie> look_up(const Pool& pool, const Target& target, Hypothesis hypothesis,
                           double limit) {
  std::vector<Found> all;
  const bool is_plain = hypothesis == Hypothesis::as_printed && target.meaning().reads_as_claim;
  const auto limit_in = [&](Steps family) {
    if (is_plain && family == 0) return limit * limits::laxer_for_plainest;
    if (target.is_double()) return target.tighten(limit);
    return family > limits::last_common_family ? limit / limits::stricter_for_later_groups : limit;
  };
  const double least_width = target.number().quantum / std::abs(target.number().value);
  for (Steps family = 0; family < family_count; ++family) {
    const double most = limit_in(family);
    // With so few digits, no fit in this family or a later one could be beyond chance.
    const double least_chance = pool.chance(least_width, family) * target.tries(hypothesis);
    if (target.readings().size() == 1 && least_chance > most) break;
    add_fits(pool, target, hypothesis, family, most, all);
  }
  // Calendar times are rounded so coarsely that an unrelated double may fit, even in family 0.
  std::erase_if(all, [&](const Found& found) {
    const Tie& tie = found.fit.tie;
    return target.is_double() &&
           tie.summary.formula.candidate->source == Candidate::Source::calendar_clock &&
           tie.chance > target.tighten(limit);
  });
  if (all.empty() || may_be_a_size(target)) return std::nullopt;

  // Drop fits that are far looser than the tightest one.
  const auto width_of = [](const Found& found) { return found.fit.width; };
  const double narrowest = std::ranges::min(all, {}, width_of).fit.width;
  std::erase_if(
      all, [&](const Found& found) { return found.fit.width > limits::rival_margin * narrowest; });
  const Found* const plainest = plainest_of(all, target);
  const auto better = std::ranges::find_if(
      all, [&](const Found& other) { return is_more_exact(other, *plainest, target); });
  Tie tie = (better != all.end() ? *better : *plainest).fit.tie;
  for (const Found& other : all) {
    if (other.family == plainest->family) tie.add_rival(other.fit.tie.summary.formula);
  }
  return tie;
}

std::optional<Tie> look_up_last_run(const Pool& pool, const Target& target, double limit) {
  if (target.basis() != Basis::value) return std::nullopt;
  const Summary* const run = pool.last_run_before(target.seen_at());
  std::optional<Fit> fit = run != nullptr ? target.fit(*run, Hypothesis::as_printed) : std::nullopt;
  if (!fit || may_be_a_size(target)) return std::nullopt;
  fit->tie.chance = target.chance_of(*fit, Hypothesis::as_printed);
  if (fit->tie.chance > target.tighten(limit)) return std::nullopt;
  return std::move(fit->tie);
}

}  // namespace gputrace
