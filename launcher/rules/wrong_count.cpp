// The count of work in a rate or a mean is not that of the work in its timer.

#include <fmt/format.h>

#include <cmath>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"
#include "launcher/support/text.h"

namespace gputrace::wrong_count {
namespace {

Objection judge(const Usage& usage) {
  return usage.severity < Severity::error && usage.work.has(CountCheck::Result::wrong)
             ? objection_to_all(usage, Severity::error)
             : Objection{};
}

/// Whether the count is off by about `factor`. The tolerance allows for 1024 in place of 1000.
bool is_off_by(const CountCheck& count, double factor) {
  return std::abs(std::log(count.factor() / factor)) < 0.08;
}

/// The likely mistake in the count. Empty unless the factor points to a common one.
std::string likely_miscount(const CountCheck& count) {
  const auto is = [&](double factor) { return is_off_by(count, factor); };
  if (count.quantity == Quantity::rounds)
    return count.factor() > 1 ? "warm-ups, or rounds that never ran, in the count"
                              : "warm-ups inside the timer";
  if (count.quantity == Quantity::flops) {
    if (is(0.5)) return "multiply-adds, not FLOPs";
    if (is(0.25)) return "complex numbers counted as real ones";
    return is(2) ? "FLOPs doubled, as if they were multiply-adds" : "";
  }
  if (is(0.5)) return "elements, not bytes, or only half of the work";
  if (is(0.25) || is(0.125)) return "elements, not bytes";
  if (is(8)) return "bits, not bytes";
  if (is(2) && count.source == CountSource::transfers)
    return "work that is counted twice, or a warm-up outside the timer";
  return is(2) || is(4) ? "the size of a wider type" : "";
}

std::string likely_cause(const CountCheck& count) {
  std::string cause = likely_miscount(count);
  if (count.quantity == Quantity::rounds || count.repeats < 2 ||
      !is_off_by(count, 1 / count.repeats))
    return cause;
  return fmt::format("{}{}the work of one repeat, over the time of {:.0f}", cause,
                     cause.empty() ? "" : ", or ", count.repeats);
}

std::string what_was_seen(const CountCheck& count) {
  const std::string amount = amount_of(count.quantity, count.observed.value_or(0));
  switch (count.source) {
    case CountSource::transfers:
      return "the timer's transfers move " + amount;
    case CountSource::matrix_products:
      return "the timer's matrix products come to " + amount;
    case CountSource::counters:
      return "the GPU's counters saw " + amount;
    default:
      return "the timer holds " + amount;
  }
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const CountCheck count = usage.work.count.value_or(CountCheck{});
  const double factor = count.factor();
  const std::string cause = likely_cause(count);
  const bool is_rounds = count.quantity == Quantity::rounds;
  return {
      fmt::format("the count of {} is not that of the timer's work",
                  count.quantity == Quantity::flops ? "FLOPs" : name_of(count.quantity)),
      fmt::format("The number counts {}{}, and {}. The count is {}{}",
                  amount_of(count.quantity, count.printed.value_or(0)), is_rounds ? " rounds" : "",
                  what_was_seen(count),
                  factor > 1e6 ? "far too high"
                               : fmt::format("{:.3g} times too {}", std::max(factor, 1 / factor),
                                             factor > 1 ? "high" : "low"),
                  cause.empty() ? "." : ": " + cause + '?'),
      is_rounds ? "count just the rounds that are timed"
                : "count just the work between the timer's start and its stop"};
}

}  // namespace

extern const Rule rule{.name = "wrong-count",
                       .judge = judge,
                       .explain = explain,
                       .repair = time_for_its_count,
                       .is_in_arithmetic = true};

}  // namespace gputrace::wrong_count
