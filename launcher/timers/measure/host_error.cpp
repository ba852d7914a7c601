#include "launcher/timers/measure/host_error.h"

#include <algorithm>
#include <ranges>

#include "launcher/support/statistics.h"
#include "launcher/timers/measure/ground_truth.h"

namespace gputrace {
namespace {

struct Inherited {
  /// When the last inherited work ended, if all its GPU times are known.
  std::optional<Nanos> end = 0;
  /// When the host saw the end of the last work that was still running at the timer's start.
  Nanos learnt_at = 0;
};

/// Whether another of the user's threads submitted the work, and the timer's thread did not wait
/// for it.
bool belongs_to_other_thread(const Work& work, const MeasuredRun& run,
                             const ThreadWork& thread_work) {
  const Nanos learnt_at = run.timeline->completed_at(work);
  return work.thread != run.stop_thread &&
         !thread_work.should_count(run.thread, work.thread, run.start_time, run.stop_time) &&
         thread_work.waits(run.stop_thread, learnt_at - 1, learnt_at).empty();
}

/// Finds the work from before the run that was waited for within it.
Inherited find_inherited(const MeasuredRun& run, WorkRange range, const ThreadWork& thread_work,
                         HostFacts& host) {
  Inherited inherited;
  for (const WorkIndex index : thread_work.completed(run.start_time, run.stop_time)) {
    const Work& work = run.timeline->work[index];
    const std::optional<Nanos> end = run.timeline->end_of(work);
    if (index >= range.first || end.value_or(never) <= run.start_time || (!end && work.is_staged))
      continue;
    if (is_prefetch(work, range, *run.timeline) || belongs_to_other_thread(work, run, thread_work))
      continue;
    host.inherited.add(work);
    host.last_inherited = &work;
    inherited.learnt_at = run.timeline->completed_at(work);
    inherited.end =
        end && inherited.end ? std::optional(std::max(*end, *inherited.end)) : std::nullopt;
  }
  return inherited;
}

/// How much longer the run took because of earlier work. It is at most the time that the host was
/// blocked, since CPU work that overlaps the earlier work would have been timed anyway.
Nanos delay_of(const MeasuredRun& run, WorkRange range, Nanos end, Nanos learnt_at,
               std::span<const Wait> waits) {
  const Nanos needed_from =
      range.size() > 0 ? run.timeline->work[range.first].submitted : run.start_time;
  const Nanos overlap = end - std::min(needed_from, waits.empty() ? never : waits.front().begin);
  Nanos blocked = 0;
  for (const Wait& wait : waits) {
    if (wait.begin <= learnt_at) blocked += wait.end - wait.begin;
  }
  // Polling or a callback waits without a blocking call. The run then ends right after the work.
  const Nanos idle_tail = run.stop_time - std::max(end, run.truth.last_end);
  const Nanos unblocked = overlap - std::max<Nanos>(idle_tail, 0);
  return std::max({Nanos{0}, std::min(overlap, blocked), unblocked});
}

void find_own_error(MeasuredRun& run, HostFacts& host, WorkRange range,
                    const ThreadWork& thread_work) {
  const auto waits = thread_work.waits(run.stop_thread, run.start_time, run.stop_time);
  const bool may_have_waited = !waits.empty() || run.truth.work.all > run.truth.missed.all;
  const Inherited inherited =
      may_have_waited ? find_inherited(run, range, thread_work, host) : Inherited{};
  const std::vector<Overrun>& overruns = run.timeline->overruns;
  for (auto overrun = std::ranges::upper_bound(overruns, run.start_time, {}, &Overrun::time);
       overrun != overruns.end() && overrun->time <= run.stop_time; ++overrun) {
    if (overrun->first_work >= range.first) continue;
    host.may_inherit_ms += static_cast<float>(to_ms(overrun->length));
    if (host.last_inherited == nullptr)
      host.last_inherited = &run.timeline->work[overrun->first_work];
  }
  if (!run.truth.busy_ms || !inherited.end) return;

  const Nanos delay =
      host.inherited.all > 0 ? delay_of(run, range, *inherited.end, inherited.learnt_at, waits) : 0;
  // Time that the work spent queued behind earlier work is not part of the true time.
  const Nanos tail = std::max<Nanos>(run.truth.missed_end - run.stop_time, 0);
  const double wall_ms = run.wall_ms();
  const Nanos lead =
      range.size() > 0 ? run.timeline->work[range.first].submitted - run.start_time : 0;
  const double unqueued_ms = std::max(
      wall_ms - to_ms(delay), to_ms(lead) + (range.size() > 0 ? host.latency.launch_ms : 0) +
                                  run.truth.span_ms.value_or(0));
  host.true_ms = std::min(wall_ms + to_ms(tail - delay), unqueued_ms);
}

/// Whether `cover` times the same work as `run`, or as `rounds` such runs, and little else.
bool measures_the_same(const MeasuredRun& cover, const MeasuredRun& run, double rounds) {
  if (cover.truth.missed.all > 0) return false;
  if (!cover.truth.busy_ms || !run.truth.busy_ms)
    return cover.truth.work.computing <= rounds * run.truth.work.computing;
  return cover.reported_ms.value_or(0) <= 2 * rounds * (*run.truth.busy_ms + run.wall_ms());
}

}  // namespace

Latency latency_of(const Timeline& timeline, const ThreadWork& thread_work) {
  constexpr std::size_t most_waits = 200;
  // A longer launch delay has other causes, such as loading the kernel.
  constexpr Nanos longest_launch = 100'000;
  std::vector<double> launches;
  std::vector<double> waits;
  for (const auto& [id, thread] : timeline.threads) {
    for (const Wait& wait : thread.waits | std::views::reverse | std::views::take(most_waits)) {
      const IndexList::Part done = thread_work.completed(wait.end - 1, wait.end);
      if (done.empty()) continue;
      const Work& first = timeline.work[done.front()];
      const Nanos delay = first.activity_count > 0
                              ? timeline.activities_of(first).front().start - first.submitted
                              : 0;
      if (first.computes && delay > 0 && delay < longest_launch) launches.push_back(to_ms(delay));
      const Work& last = timeline.work[done.back()];
      const Nanos end = timeline.end_of(last).value_or(0);
      if (last.computes && end > wait.begin && end < wait.end)
        waits.push_back(to_ms(wait.end - end));
    }
  }
  return {median(launches).value_or(0), median(waits).value_or(0)};
}

void find_host_errors(std::span<MeasuredRun> runs, const ThreadWork& thread_work) {
  const auto starts = [&](Nanos time) {
    return std::ranges::lower_bound(runs, time, {}, &Run::start_time);
  };
  for (MeasuredRun& run : runs) {
    if (!run.host || !run.range) continue;
    find_own_error(run, *run.host, *run.range, thread_work);
    const MeasuredRun* const cover = run.truth.missed_is_timed_by;
    if (cover == nullptr) continue;
    const auto rounds =
        std::max<std::ptrdiff_t>(1, starts(cover->stop_time) - starts(cover->start_time));
    run.host->is_covered = measures_the_same(*cover, run, static_cast<double>(rounds));
  }
}

}  // namespace gputrace
