// A printed number equals a timer in one unit and is labelled with another, or a rate is off by a
// power of a thousand.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"
#include "launcher/support/text.h"

namespace gputrace::wrong_unit {
namespace {

Objection judge(const Usage& usage) {
  const bool is_wrong = usage.work.has(CountCheck::Result::wrong_unit)
                            ? usage.severity < Severity::error
                            : usage.claim != nullptr && usage.claim->tie->mistake == Mistake::unit;
  return is_wrong ? objection_to_all(usage, Severity::error) : Objection{};
}

std::optional<double> repair(const Usage& usage) {
  return usage.work.has(CountCheck::Result::wrong_unit) ? time_for_its_count(usage)
                                                        : time_as_measured(usage);
}

Explanation explain_rate(const CountCheck& count) {
  const double power = std::round(std::log10(count.factor()) / 3);
  const double factor = std::pow(1000, std::abs(power));
  return {fmt::format("a rate is {:.0f} times too {}", factor, power > 0 ? "high" : "low"),
          fmt::format("The number counts {} in the time of {}: {}?",
                      amount_of(count.quantity, count.printed.value_or(0)),
                      amount_of(count.quantity, count.observed.value_or(0)),
                      power == -1 ? "milliseconds taken for seconds"
                                  : "a wrong unit of time, or a wrong prefix"),
          fmt::format("{} it by {:.0f}", power > 0 ? "divide" : "multiply", factor)};
}

std::string_view name_of(double milliseconds) {
  return std::ranges::find(time_units, milliseconds, &TimeUnit::milliseconds)->name;
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const Tie& tie = *usage.claim->tie;
  if (tie.is_rate) return explain_rate(usage.work.count.value_or(CountCheck{}));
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

extern const Rule rule{.name = "wrong-unit",
                       .judge = judge,
                       .explain = explain,
                       .repair = repair,
                       .is_in_arithmetic = true};

}  // namespace gputrace::wrong_unit
