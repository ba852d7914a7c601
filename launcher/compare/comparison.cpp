#include "launcher/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "launcher/support/statistics.h"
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

/// What stays of a timer when its program is edited, from the most to the least.
std::array<std::string, 5> keys_of(const TimerSummary& timer) {
  std::string label = timer.printed;
  std::erase_if(label, [](char c) {
    return std::string_view("0123456789.,+- ").find(c) != std::string_view::npos;
  });
  const std::string place =
      fmt::format("{}\n{}", trace::base_name(timer.stop.file), timer.stop.function);
  const std::string words = timer.name + timer.kernel + label;
  const std::string kind(name_of(timer.kind));
  return {kind + place + words + label_of(timer), kind + place + words, words, kind + place, place};
}

/// For each new timer, the old one or null. Timers with one key are paired in order, if each run
/// has equally many.
std::vector<const TimerSummary*> pair_timers(const Report& before, const Report& after,
                                             std::set<const TimerSummary*>& taken) {
  std::vector<const TimerSummary*> partners(after.timers.size());
  for (std::size_t level = 0; level < std::tuple_size_v<decltype(keys_of({}))>; ++level) {
    std::map<std::string, std::pair<std::vector<const TimerSummary*>, std::vector<std::size_t>>>
        groups;
    for (const TimerSummary& timer : before.timers) {
      if (!taken.contains(&timer)) groups[keys_of(timer).at(level)].first.push_back(&timer);
    }
    for (std::size_t i = 0; i < partners.size(); ++i) {
      if (partners[i] == nullptr) groups[keys_of(after.timers[i]).at(level)].second.push_back(i);
    }
    groups.erase("");
    for (const auto& [key, group] : groups) {
      const auto& [olds, news] = group;
      for (std::size_t i = 0; olds.size() == news.size() && i < olds.size(); ++i)
        taken.insert(partners[news[i]] = olds[i]);
    }
  }
  return partners;
}

Change change_of(const TimerSummary* before, const TimerSummary* after, Time time) {
  const auto values = [&](const TimerSummary* timer) {
    return timer != nullptr ? values_of(timer->runs, time) : std::vector<double>();
  };
  Change change = change_between(values(before), values(after));
  if (before == nullptr) change.verdict = Verdict::only_new;
  if (after == nullptr) change.verdict = Verdict::only_old;
  return change;
}

TimerChange change_of(const TimerSummary* before, const TimerSummary* after) {
  const TimerSummary& timer = after != nullptr ? *after : *before;
  return {label_of(timer), timer.verdict, change_of(before, after, &Times::reported_ms),
          change_of(before, after, &Times::gpu_busy_ms)};
}

void add_work(const std::vector<WorkSummary>& before, const std::vector<WorkSummary>& after,
              std::vector<KernelChange>& changes) {
  std::map<std::string_view, std::span<const Nanos>> old_lengths;
  for (const WorkSummary& work : before) old_lengths[work.name] = work.lengths;
  const auto add = [&](std::string_view name, std::span<const Nanos> old_ones,
                       std::span<const Nanos> new_ones) {
    Change change = change_between(milliseconds_of(old_ones), milliseconds_of(new_ones));
    if (old_ones.empty()) change.verdict = Verdict::only_new;
    if (new_ones.empty()) change.verdict = Verdict::only_old;
    changes.push_back({std::string(name), old_ones.size(), new_ones.size(), change});
  };
  for (const WorkSummary& work : after) {
    add(work.name, old_lengths[work.name], work.lengths);
    old_lengths.erase(work.name);
  }
  for (const auto& [name, lengths] : old_lengths) add(name, lengths, {});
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

bool TimerChange::only_seems_faster() const {
  if (reported.verdict != Verdict::faster || gpu.verdict == Verdict::faster) return false;
  // A noisy GPU time may have improved unnoticed, unless it is far from keeping up.
  return gpu.percent() && gpu.percent() > reported.percent().value_or(0) / 2;
}

Comparison compare(const Report& before, const Report& after) {
  Comparison comparison{.gaps = before.gaps};
  for (const Gap& gap : after.gaps) add_once(comparison.gaps, gap);
  std::set<const TimerSummary*> taken;
  const auto partners = pair_timers(before, after, taken);
  for (std::size_t i = 0; i < partners.size(); ++i)
    comparison.timers.push_back(change_of(partners[i], &after.timers[i]));
  for (const TimerSummary& timer : before.timers) {
    if (!taken.contains(&timer)) comparison.timers.push_back(change_of(&timer, nullptr));
  }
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
    check(timer.reported, "the time of " + timer.label);
    check(timer.gpu, "the GPU time of " + timer.label);
  }
  for (const KernelChange& kernel : comparison.kernels) check(kernel.gpu, kernel.name);
  if (!has_compared) reasons.emplace_back("the runs have no timer or kernel in common");
  if (!std::ranges::all_of(comparison.gaps, is_mild))
    reasons.emplace_back("a run was not fully observed");
  return reasons;
}

}  // namespace gputrace
