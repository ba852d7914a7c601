// Each run is timed rightly, and the runs are combined in a way that gives another number.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "launcher/rules/judging.h"
#include "launcher/support/text.h"

namespace gputrace::wrong_average {
namespace {

constexpr double least_factor = 1.2;

enum class Kind : std::uint8_t { none, mean_of_rates, overlap, earlier_rows };

struct Fault {
  Kind kind{};
  /// What the formula's time should be multiplied by.
  double factor = 1;
};

/// The union of the runs' intervals as a share of their sum. It is 1 if unknown.
double share_without_overlap(const Runs& runs) {
  std::vector<std::pair<double, double>> intervals;
  double sum = 0;
  for (const MeasuredRun* run : runs) {
    const Nanos end = run->host ? run->stop_time : run->truth.last_end;
    // The times of several GPUs, or of several CPU cores, do add up.
    if (end == 0 || !run->reported_ms || run->counts_cpu_time || run->truth.is_estimated ||
        run->timeline != runs.front()->timeline || run->timeline->devices.size() > 1)
      return 1;
    intervals.emplace_back(to_ms(end) - *run->reported_ms, to_ms(end));
    sum += *run->reported_ms;
  }
  std::ranges::sort(intervals);
  double covered = 0;
  double reached = intervals.front().first;
  for (const auto& [start, end] : intervals) {
    covered += std::max(0.0, end - std::max(start, reached));
    reached = std::max(reached, end);
  }
  return is_mismatch(sum - covered, covered) ? covered / sum : 1;
}

Fault fault_of(const Usage& usage) {
  if (usage.claim == nullptr || usage.claim->is_tied_by_replay()) return {};
  if (usage.work.has(CountCheck::Result::misses_earlier_rows)) {
    const std::span<const MeasuredRun> runs = usage.runs();
    const auto sum_of = [](std::span<const MeasuredRun> some) {
      return std::transform_reduce(
          some.begin(), some.end(), 0.0, std::plus(),
          [](const MeasuredRun& run) { return run.reported_ms.value_or(0); });
    };
    return {Kind::earlier_rows,
            sum_of(runs.last(runs.size() / (usage.claim->position + 1))) / sum_of(runs)};
  }
  const Tie& tie = *usage.claim->tie;
  if (usage.formula.statistic == Statistic::harmonic_mean && usage.formula.size() > 1 &&
      tie.is_rate) {
    Usage plain = usage;
    plain.formula.statistic = Statistic::mean;
    return {Kind::mean_of_rates,
            time_as_measured(plain).value_or(1) / time_as_measured(usage).value_or(1)};
  }
  if (tie.is_rate || usage.label().means_sum_of_parts) return {};
  if (!usage.summed.empty()) return {Kind::overlap, share_without_overlap(usage.summed)};
  // A mean over overlapping runs is a valid latency, so only an undivided sum is checked.
  if (usage.formula.statistic != Statistic::sum || tie.summary.terms ||
      tie.summary.divisor * tie.items > 1)
    return {};
  return {Kind::overlap, share_without_overlap(objection_to_all(usage, Severity::note).runs)};
}

Objection judge(const Usage& usage) {
  if (usage.severity > Severity::note) return {};
  const double factor = fault_of(usage).factor;
  if (!(std::max(factor, 1 / factor) >= least_factor)) return {};
  return usage.summed.empty() ? objection_to_all(usage, Severity::warning)
                              : Objection{Severity::warning, {&usage.runs().back()}};
}

std::optional<double> repair(const Usage& usage) {
  const std::optional<double> measured = time_as_measured(usage);
  return measured ? std::optional(*measured * fault_of(usage).factor) : std::nullopt;
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const auto [kind, factor] = fault_of(usage);
  if (kind == Kind::mean_of_rates) {
    return {
        "a mean of rates is not the rate",
        fmt::format("The {} runs differ in length, and the fast ones weigh too much in it. It is "
                    "{:.3g} times their work over their time.",
                    usage.formula.size(), factor),
        "add up the work and the times, and divide once"};
  }
  if (kind == Kind::overlap) {
    return {"times that overlap are added up",
            fmt::format("The {} runs take place at the same time. From first to last they cover {} "
                        "of their sum.",
                        usage.summed.empty() ? usage.formula.size() : usage.summed.size(),
                        percent(factor, 1)),
            "time from the first start to the last stop"};
  }
  return {"a row's total still holds the rows before it",
          fmt::format("The time is that of {} rows, and the count that of one.",
                      usage.claim->position + 1),
          "set the total to zero before each row"};
}

}  // namespace

extern const Rule rule{.name = "wrong-average",
                       .judge = judge,
                       .explain = explain,
                       .repair = repair,
                       .is_in_arithmetic = true};

}  // namespace gputrace::wrong_average
