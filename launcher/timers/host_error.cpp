#include "launcher/timers/host_error.h"

#include <algorithm>

#include "launcher/printed/candidate.h"

namespace gputrace {
namespace {

struct Inherited {
  /// When the last of it ended, if all of its times are known.
  std::optional<Nanos> end = 0;
  /// When the host learnt of the last that was still running at the start.
  Nanos learnt_at = 0;
};

/// Finds the work from before the run that was waited for within it.
Inherited find_inherited(const Run& run, WorkRange range, const Involvement& involvement,
                         HostFacts& host) {
  Inherited inherited;
  for (const WorkIndex index : involvement.completed(run.start_time, run.stop_time)) {
    const Work& work = run.timeline->work[index];
    const std::optional<Nanos> end = run.timeline->end_of(work);
    if (index >= range.first || end.value_or(never) <= run.start_time || (!end && work.is_staged))
      continue;
    host.inherited.add(work);
    host.last_inherited = &work;
    inherited.learnt_at = run.timeline->completed_at(work);
    inherited.end =
        end && inherited.end ? std::optional(std::max(*end, *inherited.end)) : std::nullopt;
  }
  return inherited;
}

/// How much longer the run took because of earlier work. It is no more than the time for which the
/// host stood still, since CPU work that overlaps the earlier work would have been timed anyway.
Nanos delay_of(const Run& run, WorkRange range, Nanos end, Nanos learnt_at,
               std::span<const Wait> waits) {
  const Nanos needed_from =
      range.size() > 0 ? run.timeline->work[range.first].submitted : run.start_time;
  const Nanos overlap = end - std::min(needed_from, waits.empty() ? never : waits.front().begin);
  Nanos blocked = 0;
  for (const Wait& wait : waits) {
    if (wait.begin <= learnt_at) blocked += wait.end - wait.begin;
  }
  // A poll or a callback blocks no call, but then the run ends as soon as the work has.
  const Nanos idle_tail = run.stop_time - std::max(end, run.truth.last_end);
  const Nanos unblocked = overlap - std::max<Nanos>(idle_tail, 0);
  return std::max({Nanos{0}, std::min(overlap, blocked), unblocked});
}

void find_own_error(Run& run, HostFacts& host, WorkRange range, const Involvement& involvement) {
  const auto waits = involvement.waits(run.thread, run.start_time, run.stop_time);
  const bool may_have_waited = !waits.empty() || run.truth.work.all > run.truth.missed.all;
  const Inherited inherited =
      may_have_waited ? find_inherited(run, range, involvement, host) : Inherited{};
  if (!run.truth.busy_ms || !inherited.end) return;

  const Nanos delay =
      host.inherited.all > 0 ? delay_of(run, range, *inherited.end, inherited.learnt_at, waits) : 0;
  // Work that queues behind earlier work ends late through no fault of its own.
  const Nanos tail = run.truth.missed.all > 0 ? run.truth.missed_end - run.stop_time : 0;
  const double wall_ms = to_ms(run.stop_time - run.start_time);
  const Nanos lead =
      range.size() > 0 ? run.timeline->work[range.first].submitted - run.start_time : 0;
  const double unqueued_ms =
      std::max(wall_ms - to_ms(delay), to_ms(lead) + run.truth.span_ms.value_or(0));
  const double true_ms = std::min(wall_ms + to_ms(tail - delay), unqueued_ms);
  host.own =
      HostError{.wall_ms = wall_ms, .clock_ms = run.reported_ms.value_or(0), .true_ms = true_ms};
}

/// Sets `shown` for the runs of one pair of clock reads.
void find_shown_errors(std::span<Run> runs) {
  std::map<const Match*, std::optional<HostError>> totals;
  const auto total_of = [&](const Match* match) {
    std::span<Run> members = runs;
    if (match != nullptr) {
      const Summary& summary = match->summary;
      members = summary.chosen ? runs.subspan(*summary.chosen, 1)
                               : runs.subspan(summary.first, summary.last - summary.first);
    }
    HostError sum;
    double count = 0;
    for (const Run& run : members) {
      if (!run.host || !run.host->own) continue;
      const HostError& own = *run.host->own;
      sum = {sum.wall_ms + own.wall_ms, sum.clock_ms + own.clock_ms, sum.true_ms + own.true_ms};
      ++count;
    }
    return count > 0 ? std::optional(HostError{sum.wall_ms / count, sum.clock_ms / count,
                                               sum.true_ms / count})
                     : std::nullopt;
  };
  for (Run& run : runs) {
    const auto [total, is_new] = totals.try_emplace(run.printed);
    if (is_new) total->second = total_of(run.printed);
    if (run.host) run.host->shown = total->second;
  }
}

/// Whether `cover` times the same work as `run`, or as all of its rounds, and little else.
bool measures_the_same(const Run& cover, const Run& run, double rounds) {
  if (cover.truth.missed.all > 0) return false;
  if (!cover.truth.busy_ms || !run.truth.busy_ms)
    return cover.truth.work.computing <= rounds * run.truth.work.computing;
  const double wall_ms = to_ms(run.stop_time - run.start_time);
  return cover.reported_ms.value_or(0) <= 2 * rounds * (*run.truth.busy_ms + wall_ms);
}

}  // namespace

void find_host_errors(std::vector<Run>& runs, const Involvement& involvement) {
  for (auto first = runs.begin(); first != runs.end();) {
    const auto last =
        std::find_if(first + 1, runs.end(), [](const Run& run) { return run.sample == 0; });
    const std::span own(first, last);
    first = last;
    for (Run& run : own) {
      if (!run.host || !run.range) continue;
      find_own_error(run, *run.host, *run.range, involvement);
      const Run* const cover = run.truth.missed_is_timed_by;
      if (cover == nullptr) continue;
      const auto starts = [&](Nanos time) {
        return std::ranges::lower_bound(own, time, {}, &Run::start_time);
      };
      const auto rounds =
          std::max<std::ptrdiff_t>(1, starts(cover->stop_time) - starts(cover->start_time));
      run.host->is_covered = measures_the_same(*cover, run, static_cast<double>(rounds));
    }
    if (own.front().host) find_shown_errors(own);
  }
}

}  // namespace gputrace
