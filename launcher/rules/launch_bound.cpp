// The GPU is idle for most of a timer.
#include <fmt/format.h>

#include "launcher/rules/warm_runs.h"
#include "launcher/rules/words.h"
#include "launcher/support/text.h"
#include "launcher/timers/measure/split_runs.h"

namespace gputrace::launch_bound {
namespace {

/// Host time below this per submission is put down to a framework's dispatch overhead.
constexpr double dispatch_ms = 0.05;
constexpr std::uint32_t many_submissions = 10;

/// The line that waits after every few launches, if there is one.
const Location* wait_in_loop(const MeasuredRun& run) {
  constexpr std::size_t most_launches_between = 4;
  const auto thread = run.timeline->threads.find(run.thread);
  if (thread == run.timeline->threads.end()) return nullptr;
  const std::vector<Wait>& all = thread->second.waits;
  const std::span waits(std::ranges::lower_bound(all, run.start_time, {}, &Wait::begin),
                        std::ranges::lower_bound(all, run.stop_time, {}, &Wait::begin));
  if (waits.size() < many_submissions || most_launches_between * waits.size() < run.truth.work.all)
    return nullptr;
  const Location& site = waits[waits.size() / 2].stack->site();
  return site.is_user_code() ? &site : nullptr;
}

std::string_view fix_by_cause(const Split& split, const MeasuredRun& run) {
  const bool are_many = run.truth.work.all >= many_submissions;
  const std::string_view fewer_launches =
      run.timeline->work[run.range.value_or(WorkRange{}).first].api == Api::cuda
          ? "launch less often: batch the work into fewer kernels, or use a CUDA graph"
          : "launch less often: batch the work into fewer kernels";
  switch (split.largest_of(idle_parts)) {
    case Part::allocation:
      return are_many ? "move the allocation out of the loop, and reuse the memory"
                      : "allocate before the timer starts, and reuse the memory";
    case Part::copy_calls:
      return are_many
                 ? "batch the segments: copy once, launch once over all of them, and copy back once"
                 : "copy from pinned memory, or keep the data on the device";
    case Part::waits:
      return are_many ? "wait once, after the loop" : "give the GPU more work between waits";
    case Part::launch_calls:
      return fewer_launches;
    default:
      return split[Part::host] < dispatch_ms * run.truth.work.all
                 ? fewer_launches
                 : "move the host's work out of the timer, or overlap it with the GPU's";
  }
}

std::string fix_for(const Split& split, const MeasuredRun& run, const Timer& timer) {
  const Part cause = split.largest_of(idle_parts);
  const Location* const wait =
      cause == Part::waits || cause == Part::launch_calls ? wait_in_loop(run) : nullptr;
  return wait != nullptr ? fmt::format("wait once, after the loop, and not in each pass at {}",
                                       refer_to(*wait, *timer.stop))
                         : std::string(fix_by_cause(split, run));
}

Advice advise(const Timer& timer) {
  const Runs runs = warm_runs(timer);
  const std::optional<Split> split = mean_split(runs);
  if (!split || is_largely_its_own_cost(runs)) return {};
  // One slow run, as when the thread was preempted, says nothing of the rest.
  const auto idle_runs = std::ranges::count_if(runs, [](const MeasuredRun* run) {
    return run->split && run->split->sum_of(idle_parts) > run->split->sum_of(gpu_parts);
  });
  const double idle = split->sum_of(idle_parts);
  const double all = recurring_ms(*split);
  if (2 * idle_runs <= std::ssize(runs) || 2 * idle <= all) return {};

  const MeasuredRun& typical = *runs[runs.size() / 2];
  const Part cause = split->largest_of(idle_parts);
  return {runs,
          {.title = "the GPU is idle for most of the timer",
           .message =
               fmt::format("The GPU works for {} of the time, on {}. The "
                           "largest part of the rest is {}: {}.",
                           percent(all - idle, all), counted(typical.truth.work.all, "submission"),
                           words_for(cause), duration((*split)[cause])),
           .fix = fix_for(*split, typical, timer),
           .split = split}};
}

}  // namespace

extern const Rule rule{.name = "launch-bound", .advise = advise};

}  // namespace gputrace::launch_bound
