// A claim is far from anything that the program measured.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "launcher/rules/rule.h"
#include "launcher/support/statistics.h"
#include "launcher/support/text.h"

namespace gputrace::printed_value_unexplained {
namespace {

/// Output that is full of other durations should not fill the report.
constexpr std::size_t most_remarks = 3;

/// The only timer that the number can be meant to come from, or null.
const Timer* source_among(const Facts& facts) {
  if (facts.timers.size() == 1) return &facts.timers.front();
  if (std::ranges::count(facts.is_printed, false) != 1) return nullptr;
  return &facts.timers[static_cast<std::size_t>(std::ranges::find(facts.is_printed, false) -
                                                facts.is_printed.begin())];
}

/// More than ten times off every run, their sum, and the time for one submission.
bool is_far(const Claim& claim, const Spread& measured, double submissions) {
  const Series& series = *claim.series;
  if (claim.tie != nullptr || claim.times_only_the_host || series.kind != Meaning::Kind::duration ||
      !series.unit)
    return false;
  return std::ranges::all_of(series.readings(claim.position), [&](const Number& reading) {
    const double ms = reading.value * series.unit->milliseconds;
    const bool is_too_small =
        10 * (ms + reading.quantum * series.unit->milliseconds) < measured.min / submissions &&
        !series.label.is_per_item;
    return is_too_small || !(ms <= 10 * measured.total());
  });
}

std::vector<Remark> remarks(const Facts& facts) {
  const Timer* const timer = source_among(facts);
  // An odd number is expected after a failed read, or if only part of the run was recorded.
  if (timer == nullptr || !std::ranges::all_of(timer->runs, &MeasuredRun::is_verifiable) ||
      std::ranges::any_of(facts.timelines, &Timeline::is_partial))
    return {};
  const Spread measured =
      spread_of(known_values(timer->runs, std::mem_fn(&Run::reported_ms))).value_or(Spread{});
  const std::string what =
      measured.count == 1
          ? duration(measured.mean)
          : fmt::format("a mean of {} in {} runs, from {} to {}", duration(measured.mean),
                        measured.count, duration(measured.min), duration(measured.max));

  std::vector<Remark> found;
  std::map<const Series*, std::size_t> by_series;
  for (const Claim& claim : facts.claims) {
    if (!is_far(claim, measured, std::max(1U, timer->runs.back()->truth.work.all))) continue;
    const auto [entry, is_new] = by_series.try_emplace(claim.series, found.size());
    if (is_new) {
      found.push_back(
          {.location = timer->stop,
           .explanation = {"a printed time matches nothing that was measured",
                           fmt::format("It is more than ten times off every run of this timer, and "
                                       "every sum or mean of them. The timer measured {}.",
                                       what),
                           "check that the format suits the value's type, and that the right "
                           "variable is printed"},
           .printed_line = std::string(claim.series->line_of(claim.position))});
    }
    ++found[entry->second].count;
  }
  found.resize(std::min(found.size(), most_remarks));
  return found;
}

}  // namespace

extern const Rule rule{.name = "printed-value-unexplained", .remarks = remarks};

}  // namespace gputrace::printed_value_unexplained
