// A printed number equals a timer in one unit and is labelled with another.

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "launcher/rules/judging.h"
#include "launcher/support/text.h"

namespace gputrace::wrong_unit {
namespace {

Objection judge(const Usage& usage) {
  if (usage.claim == nullptr || usage.claim->tie->mistake != Mistake::unit) return {};
  return {Severity::error, runs_where(usage, [](const MeasuredRun&) { return true; })};
}

std::string_view name_of(double milliseconds) {
  return std::ranges::find(time_units, milliseconds, &TimeUnit::milliseconds)->name;
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const Tie& tie = *usage.claim->tie;
  const double label = usage.claim->series->unit.value_or(Unit{}).milliseconds;
  const double factor = label / tie.mistake_size;
  const std::string_view unit = name_of(tie.mistake_size);
  return {fmt::format("a time in {} is labelled {}", unit, name_of(label)),
          fmt::format("The printed number is the measured {} in {}.",
                      duration(tie.summary.milliseconds), unit),
          fmt::format("label it {}, or {} it by {:.0f}", unit, factor > 1 ? "divide" : "multiply",
                      factor > 1 ? factor : 1 / factor)};
}

}  // namespace

extern const Rule rule{"wrong-unit", judge, explain, time_as_measured};

}  // namespace gputrace::wrong_unit
