#include "launcher/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "launcher/compare/claim_pairs.h"
#include "launcher/compare/pairing.h"
#include "launcher/support/statistics.h"
#include "launcher/verdicts/medians.h"
#include "launcher/verdicts/timer_titles.h"

namespace gputrace {
namespace {

using Verdict = Change::Verdict;

/// A smaller difference is not reported, since two runs of one program differ by that much.
constexpr double least_change = 0.02;
/// Two times count as the same if their confidence intervals put them within this fraction.
constexpr double sameness = 0.05;
/// Replaces `sameness` if the medians differ by under `least_change`. A single run can meet this.
constexpr double sameness_of_equals = 0.15;
/// With fewer than three values, the interval is widened by this fraction in each direction.
constexpr double assumed_noise = 0.05;

struct Estimate {
  double median;
  double low;
  double high;
};

/// The median, with its 95% confidence interval from order statistics.
Estimate estimate(std::vector<double> values) {
  if (values.size() > 3) values.erase(values.begin());  // The first run is often cold.
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, count / 2 - 0.98 * std::sqrt(count) - 0.5));
  const double noise = values.size() < 3 ? assumed_noise : 0;
  return {median(values).value_or(0), values[outside] * (1 - noise),
          values[values.size() - 1 - outside] * (1 + noise)};
}

Change change_of(const TimerSummary* before, const TimerSummary* after, Time time) {
  const auto values = [&](const TimerSummary* timer) {
    if (timer == nullptr) return std::vector<double>();
    // Estimated GPU times are nearly identical, and would hide the noise.
    std::vector<Measurement> measured = timer->runs;
    if (time != &Times::reported_ms)
      std::erase_if(measured, [](const Measurement& run) { return run.times.is_estimated; });
    return values_of(measured.empty() ? timer->runs : measured, time);
  };
  Change change = change_between(values(before), values(after));
  if (before == nullptr) change.verdict = Verdict::only_new;
  if (after == nullptr) change.verdict = Verdict::only_old;
  return change;
}

TimerChange change_of(const TimerSummary* before, const TimerSummary* after,
                      const std::string& title) {
  const TimerSummary& timer = after != nullptr ? *after : *before;
  TimerChange change{title,
                     label_of(timer),
                     timer.shape,
                     timer.verdict,
                     change_of(before, after, &Times::reported_ms),
                     change_of(before, after, &Times::gpu_busy_ms),
                     !timer.is_a_harness_loop};
  // A timer that has gained its missing wait has not become slower.
  if (before != nullptr && after != nullptr && is_cured_by_a_wait(before->verdict))
    change.reported = {Verdict::unknown, std::nullopt, change.reported.new_ms};
  return change;
}

ClaimChange change_of(const ClaimPair& pair) {
  const auto times_of = [&](std::span<const JudgedClaim* const> claims) {
    std::vector<double> times;
    for (const JudgedClaim* claim : claims) times.push_back(pair.time_of(*claim, claim->value));
    return times;
  };
  const std::vector<double> before = times_of(pair.before);
  const std::vector<double> after = times_of(pair.after);
  ClaimChange change{pair.label, pair.unit(), pair.number_for(median(before).value_or(0)),
                     pair.number_for(median(after).value_or(0))};
  change.objection = pair.objection("old", "new");
  if (change.objection.empty()) change.time = change_between(before, after);
  change.gates = pair.can_gate();
  return change;
}

void add_work(const std::vector<WorkSummary>& before, const std::vector<WorkSummary>& after,
              std::vector<KernelChange>& changes) {
  const WorkSummary none;
  std::map<std::string_view, const WorkSummary*> olds;
  for (const WorkSummary& work : before) olds[work.name] = &work;
  const auto add = [&](std::string_view name, const WorkSummary& old, const WorkSummary& now) {
    Change change = change_between(milliseconds_of(old.lengths), milliseconds_of(now.lengths));
    if (old.lengths.empty()) change.verdict = Verdict::only_new;
    if (now.lengths.empty()) change.verdict = Verdict::only_old;
    changes.push_back(
        {std::string(name), old.count(), now.count(), change, old.is_untimed || now.is_untimed});
  };
  for (const WorkSummary& work : after) {
    const auto old = olds.extract(work.name);
    add(work.name, old ? *old.mapped() : none, work);
  }
  for (const auto& [name, work] : olds) add(name, *work, none);
}

}  // namespace

std::optional<double> Change::percent() const {
  return old_ms && new_ms && *old_ms > 0 ? std::optional(100 * (*new_ms / *old_ms - 1))
                                         : std::nullopt;
}

Change change_between(std::vector<double> old_ms, std::vector<double> new_ms) {
  if (old_ms.empty() || new_ms.empty()) return {Verdict::unknown, median(old_ms), median(new_ms)};
  const Estimate before = estimate(std::move(old_ms));
  const Estimate after = estimate(std::move(new_ms));
  Change change{Verdict::too_noisy, before.median, after.median};
  const auto lie_within = [&](double share) {
    return after.high <= before.low * (1 + share) && after.low >= before.high * (1 - share);
  };
  const bool are_equal = std::abs(after.median - before.median) < least_change * before.median;
  if (after.low > before.high && after.median >= before.median * (1 + least_change)) {
    change.verdict = Verdict::slower;
  } else if (after.high < before.low && after.median <= before.median * (1 - least_change)) {
    change.verdict = Verdict::faster;
  } else if (lie_within(sameness) || (lie_within(sameness_of_equals) && are_equal)) {
    change.verdict = Verdict::same;
  }
  return change;
}

bool TimerChange::only_seems_faster() const {
  if (!gates || reported.verdict != Verdict::faster || gpu.verdict == Verdict::faster) return false;
  // Noise may hide a real gain on the GPU, so its gain must be under half of the reported one.
  return gpu.percent() && gpu.percent() > reported.percent().value_or(0) / 2;
}

Comparison compare(const Report& before, const Report& after) {
  Comparison comparison{.gaps = before.gaps};
  for (const Gap& gap : after.gaps) add_once(comparison.gaps, gap);
  const auto partners = pair_timers(before, after);
  const std::set taken(partners.begin(), partners.end());
  const std::vector<std::string> old_titles = titles_of(before.timers);
  const std::vector<std::string> new_titles = titles_of(after.timers);
  for (std::size_t i = 0; i < partners.size(); ++i)
    comparison.timers.push_back(change_of(partners[i], &after.timers[i], new_titles[i]));
  for (std::size_t i = 0; i < before.timers.size(); ++i) {
    if (!taken.contains(&before.timers[i]))
      comparison.timers.push_back(change_of(&before.timers[i], nullptr, old_titles[i]));
  }
  for (const ClaimPair& pair : pair_claims(before, after))
    comparison.claims.push_back(change_of(pair));
  add_work(before.kernels, after.kernels, comparison.kernels);
  return comparison;
}

std::vector<std::string> regressions(const Comparison& comparison, double percent) {
  std::vector<std::string> reasons;
  bool has_compared = false;
  const auto check = [&](const Change& change, const std::string& what) {
    has_compared = has_compared || change.percent();
    if (change.verdict != Verdict::slower || change.percent().value_or(INFINITY) <= percent) return;
    reasons.push_back(change.percent()
                          ? fmt::format("{} is {:.1f}% slower", what, change.percent().value_or(0))
                          : what + " is slower");
  };
  for (const TimerChange& timer : comparison.timers) {
    if (!timer.gates) continue;
    check(timer.reported, "the time of " + timer.title);
    check(timer.gpu, "the GPU time of " + timer.title);
  }
  for (const ClaimChange& claim : comparison.claims) {
    if (claim.gates)
      check(claim.time,
            fmt::format("the printed \"{}\"", claim.label.empty() ? claim.unit : claim.label));
  }
  for (const KernelChange& kernel : comparison.kernels) {
    if (!kernel.is_untimed) check(kernel.gpu, kernel.name);
  }
  if (!has_compared) reasons.emplace_back("the runs have no timer or kernel in common");
  if (!std::ranges::all_of(comparison.gaps, is_mild))
    reasons.emplace_back("a run was not fully observed");
  return reasons;
}

}  // namespace gputrace
