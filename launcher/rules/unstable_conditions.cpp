// The GPU was throttled or shared, the samples drift, or launches block.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "launcher/rules/judging.h"
#include "launcher/rules/warm_runs.h"
#include "launcher/rules/words.h"
#include "launcher/support/statistics.h"

namespace gputrace::unstable_conditions {
namespace {

constexpr std::size_t fewest_runs = 20;
/// A change by a greater factor is put down to different work, not to drift.
constexpr double greatest_drift = 2;
constexpr double least_dip = 0.05;

/// The medians of the four quarters of the runs move one way, and further than the runs scatter.
Advice advise(const Timer& timer) {
  const Runs runs = warm_runs(timer);
  const auto is_alike = [&](const MeasuredRun* run) {
    return run->timeline == runs.front()->timeline &&
           run->truth.work.all == runs.front()->truth.work.all;
  };
  if (runs.size() < fewest_runs || !std::ranges::all_of(runs, is_alike)) return {};

  std::array<double, 4> medians{};
  double scatter = 0;
  const std::size_t size = runs.size() / medians.size();
  for (std::size_t i = 0; i < medians.size(); ++i) {
    std::vector<double> values =
        known_values(std::span(runs).subspan(i * size, size),
                     [](const MeasuredRun* run) { return run->truth.busy_ms; });
    medians.at(i) = median(values).value_or(0);
    for (double& value : values) value = std::abs(value - medians.at(i));
    scatter = std::max(scatter, median(values).value_or(0));
  }
  const auto [least, most] = std::ranges::minmax(medians);
  const bool is_steady =
      std::ranges::is_sorted(medians) || std::ranges::is_sorted(medians, std::greater());
  if (!is_steady || !is_mismatch(most - least, least) || most > greatest_drift * least ||
      most - least < 4 * scatter)
    return {};
  return {runs,
          {"the runs drift",
           fmt::format("GPU time goes from {} in the first quarter of the runs to {} in the last. "
                       "If they do the same work, the GPU's clock changed.",
                       duration(medians.front()), duration(medians.back())),
           "warm up until the times settle, or lock the clocks with nvidia-smi -lgc"}};
}

std::optional<double> time_by_itself(const Usage& usage) {
  return total_if_known(usage, [](const MeasuredRun& run) {
    return run.reported_ms ? std::optional(*run.reported_ms - run.preempted_ms) : std::nullopt;
  });
}

Objection judge(const Usage& usage) {
  constexpr double least_factor = 1.2;
  if (usage.claim == nullptr || usage.severity > Severity::note) return {};
  Runs held_up = runs_where(usage, [](const MeasuredRun& run) { return run.preempted_ms > 0; });
  if (held_up.empty() ||
      time_as_measured(usage).value_or(0) < least_factor * time_by_itself(usage).value_or(INFINITY))
    return {};
  return {Severity::warning, std::move(held_up)};
}

Explanation explain(const Timer& /*timer*/, const Usage& /*usage*/, const MeasuredRun& run) {
  return {"another process took turns on the GPU",
          fmt::format("For {} of a run of {}, this program's work was ready and stood still.",
                      duration(run.preempted_ms), duration(run.reported_ms.value_or(0))),
          "measure on a GPU that nothing else uses; nvidia-smi lists the others"};
}

std::vector<Remark> remarks(const Facts& facts) {
  if (facts.timers.empty()) return {};
  const Location* const place = facts.timers.front().stop;
  const Conditions& conditions = facts.conditions;
  std::vector<Remark> found;
  // Any long workload reaches the power cap, so a small drop in clock rate is not worth reporting.
  const bool is_slight = conditions.throttle_reasons == std::vector<std::string>{"power cap"} &&
                         conditions.lowest_sm_mhz > (1 - least_dip) * conditions.highest_sm_mhz;
  if (!conditions.throttle_reasons.empty() && !is_slight) {
    found.push_back(
        {place,
         1,
         {"the GPU was throttled",
          fmt::format(
              "While the timers ran, its clock was held down by: {}. It ran at {} to {} MHz.",
              fmt::join(conditions.throttle_reasons, ", "), conditions.lowest_sm_mhz,
              conditions.highest_sm_mhz),
          fmt::format("lock the clocks at a rate that it can hold: nvidia-smi -lgc {}",
                      conditions.lowest_sm_mhz)}});
  }
  if (conditions.other_processes > 0) {
    found.push_back({place,
                     1,
                     {"the GPU was shared",
                      fmt::format("Other processes that had it open while the timers ran: {}. Any "
                                  "work of theirs takes turns with this program's.",
                                  conditions.other_processes),
                      "measure on a GPU that nothing else uses; nvidia-smi lists the others"}});
  }
  if (std::ranges::any_of(facts.timelines, &Timeline::launches_block)) {
    found.push_back(
        {place,
         1,
         {"CUDA_LAUNCH_BLOCKING is set",
          "Every launch waits for its kernel. That slows the program, and hides any missing wait.",
          "unset it for measurements"}});
  }
  return found;
}

}  // namespace

extern const Rule rule{.name = "unstable-conditions",
                       .judge = judge,
                       .explain = explain,
                       .repair = time_by_itself,
                       .remarks = remarks,
                       .advise = advise};

}  // namespace gputrace::unstable_conditions
