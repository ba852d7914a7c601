#include "launcher/rules/warm_runs.h"

#include "launcher/rules/judging.h"
#include "launcher/support/statistics.h"

namespace gputrace {

bool is_cold(const MeasuredRun& run) {
  if (!run.split) return false;
  return is_mismatch(run.split->sum_of(set_up_parts), recurring_ms(*run.split)) ||
         (run.compilation &&
          is_mismatch(run.split->total() - run.compilation->warm_ms, run.compilation->warm_ms));
}

bool is_warm(const MeasuredRun& run) {
  return run.split && run.truth.work.all > 0 && !is_cold(run);
}

Runs warm_runs(const Timer& timer) {
  Runs warm = timer.runs;
  std::erase_if(warm, [](const MeasuredRun* run) { return !is_warm(*run); });
  return warm;
}

double recurring_ms(const Split& split) {
  return split.sum_of(gpu_parts) + split.sum_of(idle_parts);
}

bool is_largely_its_own_cost(const Runs& runs) {
  // A launch and a wait cost tens of microseconds at most. More than that has other causes.
  constexpr double most_own_cost_ms = 0.05;
  constexpr std::uint32_t most_submissions = 4;
  const auto median_of = [&](const auto& get) {
    return median(known_values(runs, get)).value_or(0);
  };
  const double idle = median_of(
      [](const MeasuredRun* run) { return run->split.value_or(Split{}).sum_of(idle_parts); });
  const double busy = median_of([](const MeasuredRun* run) { return run->truth.busy_ms; });
  const double submissions = median_of([](const MeasuredRun* run) { return run->truth.work.all; });
  return idle > busy / 2 && idle <= most_own_cost_ms && submissions <= most_submissions;
}

bool is_whole_run_total(const Usage& usage) {
  const Label& label = usage.label();
  if (usage.claim == nullptr || usage.all_runs.size() != 1 || label.is_per_item ||
      usage.claim->tie->summary.divisor > 1)
    return false;
  const MeasuredRun& run = usage.all_runs.front();
  if (!run.host || !run.split || (label.names_kernel && !label.is_end_to_end)) return false;
  const bool holds_all_work = run.truth.work.all == run.timeline->work.size();
  const bool holds_start = (*run.split)[Part::context] > 0;
  if (usage.claim->is_rate()) return label.is_end_to_end;
  if (label.is_end_to_end) return true;
  // A timer with only launches in it measures a loop or a kernel. A whole program also allocates or
  // copies.
  const bool holds_more = (*run.split)[Part::allocation] > 0 ||
                          (holds_all_work && run.truth.work.computing < run.truth.work.all);
  if (label.is_total) return holds_start || holds_more;
  return holds_start && holds_all_work && holds_more && !label.is_gpu_work;
}

}  // namespace gputrace
