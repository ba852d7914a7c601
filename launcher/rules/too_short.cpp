// The work is so short that the timer's own cost or resolution dominates.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "launcher/rules/warm_runs.h"
#include "launcher/rules/words.h"
#include "launcher/support/statistics.h"
#include "launcher/symbols/harness.h"
#include "launcher/timers/measure/split_runs.h"

namespace gputrace::too_short {
namespace {

constexpr std::size_t fewest_runs = 20;
constexpr std::size_t most_distinct_values = 8;
/// The error that the advice aims for.
constexpr double wanted_error = 0.05;
/// A step that is a smaller share of the time is fine enough.
constexpr double coarse_share = 0.02;

struct Steps {
  std::size_t distinct = 0;
  /// The smallest difference between two values, or zero if there are many values or only one.
  double step_ms = 0;
};

Steps steps_of(const std::vector<double>& values) {
  std::set<double> nanoseconds;
  for (const double ms : values) nanoseconds.insert(std::round(ms * 1e6));
  Steps steps{nanoseconds.size()};
  if (values.size() >= fewest_runs && steps.distinct <= most_distinct_values)
    steps.step_ms = smallest_step(nanoseconds).value_or(0) / 1e6;
  return steps;
}

/// How many repeats bring the error down to `wanted_error`, rounded up to a power of ten.
double repeats_for(double error_ms, double busy_ms) {
  return std::pow(10, std::max(1.0, std::ceil(std::log10(error_ms / wanted_error / busy_ms))));
}

Advice advise(const Timer& timer) {
  const Runs runs = warm_runs(timer);
  const std::vector<double> values =
      known_values(runs, [](const MeasuredRun* run) { return run->reported_ms; });
  const double reported = median(values).value_or(0);
  const double busy = median(known_values(runs, [](const MeasuredRun* run) {
                        return run->truth.busy_ms;
                      })).value_or(0);
  if (busy <= 0) return {};
  const Steps steps = steps_of(values);
  const bool is_coarse = steps.step_ms > coarse_share * reported || reported == 0;
  const double untraced =
      median(known_values(runs, std::mem_fn(&MeasuredRun::untraced_ms))).value_or(0);
  const bool is_costly = is_largely_its_own_cost(runs) && untraced > busy;
  if (!is_coarse && !is_costly) return {};

  Explanation explanation{.title = "the work is too short for this timer",
                          .message = fmt::format("The timer reads {} for {} of GPU work.",
                                                 duration(reported), duration(busy))};
  if (is_costly) {
    explanation.message += fmt::format(" Launching and timing it takes {} of that.",
                                       percent(untraced - busy, reported));
    explanation.split = mean_split(runs);
  }
  if (steps.step_ms > 0) {
    explanation.message += fmt::format(" Its {} runs give only {} distinct values, in steps of {}.",
                                       runs.size(), steps.distinct, duration(steps.step_ms));
  }
  explanation.fix = fmt::format("repeat the work {:.0f} times inside the timer and divide{}",
                                repeats_for(std::max({untraced - busy, steps.step_ms, busy}), busy),
                                is_costly ? ", or go by the GPU's own time" : "");
  if (const Harness* const harness = harness_behind(*runs.front()->stop_stack);
      harness != nullptr && !harness->divides_runs)
    explanation.fix =
        fmt::format("go by the GPU's own time, since {} times each call by itself", harness->name);
  return {runs, explanation};
}

}  // namespace

extern const Rule rule{.name = "too-short", .advise = advise};

}  // namespace gputrace::too_short
