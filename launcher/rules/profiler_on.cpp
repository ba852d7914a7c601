// The program's own profiler was recording during launch-bound runs whose time is printed.

#include <fmt/format.h>

#include <algorithm>

#include "launcher/rules/judging.h"

namespace gputrace::profiler_on {
namespace {

/// A profiler adds some microseconds to each launch. That shows if the launches follow each other
/// this closely, and the host hardly waits for the GPU.
constexpr std::uint32_t fewest_launches = 10;
constexpr double most_ms_for_a_launch = 0.1;
constexpr double most_waiting_ms = 1;
constexpr double most_waiting_share = 0.2;

/// The program's profiler held CUPTI, so a profiled run is one that has no GPU times.
bool is_slowed(const MeasuredRun& run) {
  const Timeline& timeline = *run.timeline;
  const WorkRange range = run.range.value_or(WorkRange{});
  const auto thread = timeline.threads.find(run.thread);
  if (!timeline.had_own_profiler || range.size() < fewest_launches || !run.reported_ms ||
      thread == timeline.threads.end())
    return false;
  const Work& middle = timeline.work[range.first + range.size() / 2];
  const std::vector<Wait>& waits = thread->second.waits;
  Nanos waiting = 0;
  for (auto wait = std::ranges::lower_bound(waits, run.start_time, {}, &Wait::begin);
       wait != waits.end() && wait->begin < run.stop_time; ++wait)
    waiting = std::max(waiting, wait->end - wait->begin);
  return !middle.has_gpu_times && !middle.is_unsampled &&
         *run.reported_ms <= most_ms_for_a_launch * range.size() &&
         to_ms(waiting) <= std::min(most_waiting_ms, most_waiting_share * *run.reported_ms);
}

Objection judge(const Usage& usage) {
  if (usage.claim == nullptr || usage.severity > Severity::note || usage.label().names_profiler)
    return {};
  Runs slowed = runs_where(usage, is_slowed);
  return 2 * slowed.size() > usage.formula.size() ? Objection{Severity::warning, std::move(slowed)}
                                                  : Objection{};
}

Explanation explain(const Timer& /*timer*/, const Usage& /*usage*/, const MeasuredRun& run) {
  return {
      "the program's own profiler runs during the timer",
      fmt::format("The time is set by how fast the host makes its {} launches, and the profiler "
                  "slows each one.",
                  run.range.value_or(WorkRange{}).size()),
      "take the time outside the profiler, and profile another pass"};
}

}  // namespace

extern const Rule rule{"profiler-on", judge, explain};

}  // namespace gputrace::profiler_on
