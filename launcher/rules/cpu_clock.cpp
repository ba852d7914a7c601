// A clock that counts CPU time is used to time GPU work.

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <utility>

#include "launcher/rules/judging.h"
#include "launcher/rules/words.h"
#include "launcher/symbols/harness.h"

namespace gputrace::cpu_clock {
namespace {

bool differs_from_wall_time(const Usage& usage) {
  const double wall_ms = usage.total(&MeasuredRun::wall_ms);
  return is_mismatch(std::abs(wall_ms - usage.total([](const MeasuredRun& run) {
                       return run.reported_ms.value_or(0);
                     })),
                     wall_ms);
}

Objection judge(const Usage& usage) {
  Runs runs = runs_where(usage, [](const MeasuredRun& run) { return run.counts_cpu_time; });
  if (runs.empty() || usage.label().means_cpu_clock) return {};
  return {differs_from_wall_time(usage) ? severity_when_wrong(usage) : Severity::note,
          std::move(runs)};
}

std::string fix_for(const Timer& timer, const MeasuredRun& run) {
  const Harness* const harness = harness_behind(*run.stop_stack);
  if (harness != nullptr && !harness->fix_for_cpu_clock.empty())
    return std::string(harness->fix_for_cpu_clock);
  return fmt::format("use a wall clock: {}",
                     timer.stop->is_python
                         ? "time.perf_counter()"
                         : "std::chrono::steady_clock or clock_gettime(CLOCK_MONOTONIC)");
}

Explanation explain(const Timer& timer, const Usage& usage, const MeasuredRun& run) {
  const std::string wall = duration(run.wall_ms());
  return {"GPU work timed with a CPU-time clock",
          differs_from_wall_time(usage)
              ? fmt::format("This clock counts only the time that CPUs spend on the process. On "
                            "the wall, {} passed.",
                            wall)
              : fmt::format("This clock counts CPU time. It is near the wall time, {}, only "
                            "because the thread never slept.",
                            wall),
          fix_for(timer, run)};
}

}  // namespace

extern const Rule rule{"cpu-clock", judge, explain, time_with_waits};

}  // namespace gputrace::cpu_clock
