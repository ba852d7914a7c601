#include "launcher/rules/judging.h"

#include <algorithm>
#include <cmath>

namespace gputrace {

Objection judge_each_run(const Usage& usage, std::optional<Severity> (*judge)(const MeasuredRun&)) {
  Objection worst;
  for (const MeasuredRun& run : usage.runs()) {
    const std::optional<Severity> severity = judge(run);
    if (!severity || *severity < worst.severity) continue;
    if (*severity > worst.severity) worst = {*severity};
    worst.runs.push_back(&run);
  }
  return worst;
}

Runs runs_where(const Usage& usage, bool (*holds)(const MeasuredRun&)) {
  Runs found;
  for (const MeasuredRun& run : usage.runs()) {
    if (holds(run)) found.push_back(&run);
  }
  return found;
}

Severity severity_when_wrong(const Usage& usage) {
  if (usage.claim != nullptr) return Severity::error;
  if (usage.is_dropped) return Severity::note;
  return usage.is_used ? Severity::error : Severity::warning;
}

bool is_mismatch(double error_ms, double true_ms) {
  return error_ms > 0.020 && error_ms > 0.10 * true_ms;
}

bool is_at_least_half(WorkCount part, WorkCount whole) {
  return whole.computing > 0 ? 2 * part.computing >= whole.computing : 2 * part.all >= whole.all;
}

std::optional<double> total_if_known(
    const Usage& usage,
    const std::function<std::optional<double>(const MeasuredRun&)>& milliseconds) {
  if (!std::ranges::all_of(usage.runs(),
                           [&](const MeasuredRun& run) { return milliseconds(run).has_value(); }))
    return std::nullopt;
  return usage.total([&](const MeasuredRun& run) { return milliseconds(run).value_or(0); });
}

std::optional<double> time_as_measured(const Usage& usage) {
  return total_if_known(usage, &Run::reported_ms);
}

std::optional<double> time_of_work(const Usage& usage) {
  return total_if_known(usage, [](const MeasuredRun& run) -> std::optional<double> {
    if (!run.truth.span_ms || run.truth.work.all == 0) return run.reported_ms;
    return std::max(*run.truth.span_ms, std::abs(run.reported_ms.value_or(0)));
  });
}

std::optional<double> time_with_waits(const Usage& usage) {
  return total_if_known(usage, time_with_waits_of);
}

std::optional<double> time_with_waits_of(const MeasuredRun& run) {
  if (!run.host) return std::nullopt;
  return run.truth.missed.all == 0 && run.host->inherited.all == 0 ? run.wall_ms()
                                                                   : run.host->true_ms;
}

Objection objection_to_all(const Usage& usage, Severity severity) {
  return {severity, runs_where(usage, [](const MeasuredRun&) { return true; })};
}

std::optional<double> time_for_its_count(const Usage& usage) {
  const std::optional<double> measured = time_as_measured(usage);
  return measured && usage.work.count ? std::optional(*measured * usage.work.count->factor())
                                      : std::nullopt;
}

}  // namespace gputrace
