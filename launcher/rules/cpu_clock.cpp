// A clock that counts CPU time is used to time GPU work.
#include <fmt/format.h>

#include <cmath>

#include "launcher/rules/host_severity.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

bool differs_from_wall_time(const Run& run) {
  const auto difference_ms = [](const HostError& error) {
    return std::abs(error.wall_ms - error.clock_ms);
  };
  if (run.host && run.host->own)
    return is_mismatched(*run.host, difference_ms, &HostError::wall_ms);
  const double wall_ms = to_ms(run.stop_time - run.start_time);
  return is_mismatch(std::abs(wall_ms - run.reported_ms.value_or(0)), wall_ms);
}

std::optional<Severity> judge(const Run& run) {
  if (!run.host || !run.host->counts_cpu_time) return {};
  // A program that prints it as CPU time knows what it is.
  if (!differs_from_wall_time(run) || is_labelled(run, {"cpu time", "process time", "user time"}))
    return Severity::note;
  return severity_when_wrong(run);
}

Explanation explain(const Timer& timer, const Run& run) {
  const std::string wall = duration(to_ms(run.stop_time - run.start_time));
  return {"GPU work timed with a CPU-time clock",
          differs_from_wall_time(run)
              ? fmt::format("This clock counts only the time that CPUs spend on the process. On "
                            "the wall, {} passed.",
                            wall)
              : fmt::format("This clock counts CPU time. It is near the wall time, {}, only "
                            "because the thread never slept.",
                            wall),
          fmt::format("use a wall clock: {}",
                      timer.stop->is_python
                          ? "time.perf_counter()"
                          : "std::chrono::steady_clock or clock_gettime(CLOCK_MONOTONIC)")};
}

}  // namespace

extern const Rule cpu_clock_rule{"cpu-clock", judge, explain};

}  // namespace gputrace
