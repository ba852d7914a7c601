#include "launcher/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "launcher/compare/pairing.h"
#include "launcher/output/label.h"
#include "launcher/support/statistics.h"
#include "launcher/support/units.h"
#include "launcher/support/words.h"
#include "launcher/verdicts/medians.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

using Verdict = Change::Verdict;

/// A smaller change is never called one, since two runs of one program differ by that much.
constexpr double least_change = 0.02;
/// Two times are the same if they surely lie this close.
constexpr double sameness = 0.05;
/// The noise that is assumed on either side of fewer than three values.
constexpr double assumed_noise = 0.05;

struct Estimate {
  double median;
  double low;
  double high;
};

/// The median, with the order statistics that hold it at 95% confidence.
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
    // Estimates repeat each other, and would hide the noise.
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

TimerChange change_of(const TimerSummary* before, const TimerSummary* after) {
  const TimerSummary& timer = after != nullptr ? *after : *before;
  return {label_of(timer),
          timer.shape,
          timer.verdict,
          change_of(before, after, &Times::reported_ms),
          change_of(before, after, &Times::gpu_busy_ms),
          !timer.is_a_harness_loop};
}

/// By their timer, label and kind, and by their place among their line's claims with that label.
using ClaimGroups = std::map<std::tuple<const TimerSummary*, std::string, std::string, int>,
                             std::vector<const JudgedClaim*>>;

/// `timers` stand for the report's own.
ClaimGroups group_claims(const Report& report, std::span<const TimerSummary* const> timers) {
  ClaimGroups groups;
  const JudgedClaim* previous = nullptr;
  int place = 0;
  for (const JudgedClaim& claim : report.claims) {
    const bool goes_on = previous != nullptr && previous->series != claim.series &&
                         previous->line == claim.line && previous->label == claim.label;
    place = goes_on ? place + 1 : 0;
    previous = &claim;
    if (claim.timer && timers[*claim.timer] != nullptr && std::isnormal(claim.value))
      groups[{timers[*claim.timer], claim.label, claim.is_rate ? claim.unit + '/' : "", place}]
          .push_back(&claim);
  }
  return groups;
}

double milliseconds_in(const JudgedClaim& claim) {
  return claim.is_rate ? 1 : suffix_of(claim.unit).unit.value_or(Unit{}).milliseconds;
}

bool can_gate(const JudgedClaim* claim) {
  const std::string_view digits = trimmed(claim->text, "0.");
  return claim->verdict == ClaimVerdict::confirmed &&
         std::ranges::count_if(std::string_view(digits.begin(), std::to_address(claim->text.end())),
                               is_digit) >= 3 &&
         label_of(claim->label).fraction <= 0.5;
}

ClaimChange change_of(std::span<const JudgedClaim* const> before,
                      std::span<const JudgedClaim* const> after, const std::string& shape) {
  const JudgedClaim& last = *after.back();
  const auto values_in = [&](std::span<const JudgedClaim* const> claims, bool as_times) {
    std::vector<double> values;
    for (const JudgedClaim* claim : claims) {
      const double value = claim->value * milliseconds_in(*claim) / milliseconds_in(last);
      values.push_back(as_times && claim->is_rate ? 1 / value : value);
    }
    return values;
  };
  const bool names_shape = shape.empty() || last.label.find(shape) != npos;
  return {
      std::string(trimmed(names_shape ? last.label : fmt::format("{} ({})", last.label, shape))),
      last.unit,
      median(values_in(before, false)).value_or(0),
      median(values_in(after, false)).value_or(0),
      change_between(values_in(before, true), values_in(after, true)),
      std::ranges::all_of(before, can_gate) && std::ranges::all_of(after, can_gate)};
}

std::vector<ClaimChange> compare_claims(const Report& before, const Report& after,
                                        std::span<const TimerSummary* const> partners) {
  std::vector<const TimerSummary*> old_timers;
  old_timers.reserve(before.timers.size());
  for (const TimerSummary& timer : before.timers) old_timers.push_back(&timer);
  const ClaimGroups olds = group_claims(before, old_timers);
  std::map<const JudgedClaim*, ClaimChange> in_order;
  for (const auto& [key, claims] : group_claims(after, partners)) {
    if (const auto old = olds.find(key); old != olds.end())
      in_order[claims.front()] =
          change_of(old->second, claims, after.timers[claims.front()->timer.value_or(0)].shape);
  }
  const auto changes = std::views::values(in_order);
  return {changes.begin(), changes.end()};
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
  if (after.low > before.high && after.median >= before.median * (1 + least_change)) {
    change.verdict = Verdict::slower;
  } else if (after.high < before.low && after.median <= before.median * (1 - least_change)) {
    change.verdict = Verdict::faster;
  } else if (after.high <= before.low * (1 + sameness) &&
             after.low >= before.high * (1 - sameness)) {
    change.verdict = Verdict::same;
  }
  return change;
}

std::string TimerChange::title() const {
  return shape.empty() ? label : fmt::format("{} ({})", label, shape);
}

bool TimerChange::only_seems_faster() const {
  if (!gates || reported.verdict != Verdict::faster || gpu.verdict == Verdict::faster) return false;
  // A noisy GPU time may have improved unnoticed, unless it is far from keeping up.
  return gpu.percent() && gpu.percent() > reported.percent().value_or(0) / 2;
}

Comparison compare(const Report& before, const Report& after) {
  Comparison comparison{.gaps = before.gaps};
  for (const Gap& gap : after.gaps) add_once(comparison.gaps, gap);
  const auto partners = pair_timers(before, after);
  const std::set taken(partners.begin(), partners.end());
  for (std::size_t i = 0; i < partners.size(); ++i)
    comparison.timers.push_back(change_of(partners[i], &after.timers[i]));
  for (const TimerSummary& timer : before.timers) {
    if (!taken.contains(&timer)) comparison.timers.push_back(change_of(&timer, nullptr));
  }
  comparison.claims = compare_claims(before, after, partners);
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
    check(timer.reported, "the time of " + timer.title());
    check(timer.gpu, "the GPU time of " + timer.title());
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
