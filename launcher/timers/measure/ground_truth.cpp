#include "launcher/timers/measure/ground_truth.h"

#include <algorithm>
#include <numeric>

namespace gputrace {
namespace {

bool waits_for(const MeasuredRun& run, const Work& work) {
  // Work that ended before the stop counts as waited for, even if no call that gputrace knows did
  // the waiting. An estimated end time does not prove that a kernel had ended.
  if (run.host) {
    return run.timeline->completed_at(work) <= run.stop_time ||
           (!(work.is_unsampled && work.computes) &&
            run.timeline->end_of(work).value_or(work.is_staged ? 0 : never) <= run.stop_time);
  }
  return run.last_mark == nullptr || run.last_mark->follows(work.point, run.timeline->ordering);
}

void keep_longer(const Activity*& longest, std::span<const Activity> activities) {
  for (const Activity& activity : activities) {
    if (longest == nullptr || activity.end - activity.start > longest->end - longest->start) {
      longest = &activity;
    }
  }
}

/// For each piece of work, the innermost run that encloses it and waits for it.
std::vector<const MeasuredRun*> find_owners(const Timeline& timeline,
                                            const std::vector<MeasuredRun>& runs) {
  std::vector<std::pair<WorkRange, const MeasuredRun*>> by_length;
  for (const MeasuredRun& run : runs) {
    if (run.range && (run.host || run.last_mark != nullptr))
      by_length.emplace_back(*run.range, &run);
  }
  // An event timer comes first: it owns the work of its stream even within a tighter host timer.
  std::ranges::stable_sort(by_length, {}, [](const auto& entry) {
    return std::pair(entry.second->host.has_value(),
                     entry.second->stop_time - entry.second->start_time);
  });
  // Following `skip` from any position leads to the next work that has no owner yet.
  std::vector<WorkIndex> skip(timeline.work.size() + 1);
  std::iota(skip.begin(), skip.end(), 0);
  const auto next_free = [&](WorkIndex index) {
    while (skip[index] != index) index = skip[index] = skip[skip[index]];
    return index;
  };
  std::vector<const MeasuredRun*> owners(timeline.work.size());
  for (const auto& [range, run] : by_length) {
    for (WorkIndex i = next_free(range.first); i < range.last; i = next_free(i + 1)) {
      if (!waits_for(*run, timeline.work[i])) continue;
      owners[i] = run;
      skip[i] = i + 1;
    }
  }
  return owners;
}

/// Whether the run's first work is in the same queue as `work`.
bool shares_queue(const MeasuredRun& run, const Work& work) {
  return run.range && run.timeline->work[run.range->first].point.queue == work.point.queue;
}

/// Whether `owner` times `work` independently of `run`, rather than just enclosing `run`.
bool is_independent(const MeasuredRun& owner, const MeasuredRun& run, const Work& work,
                    bool run_covers_any) {
  // Another thread's timer may span this thread's work by chance. The work still belongs to `run`.
  if (owner.thread != run.thread && owner.thread != run.stop_thread)
    return work.thread != run.thread;
  if (owner.host) return false;
  if (run.host) return run_covers_any && !shares_queue(run, work);
  const QueueId queue = owner.last_mark->point.queue;
  if (queue == run.last_mark->point.queue) return false;
  const bool encloses = owner.start_time <= run.start_time && owner.stop_time >= run.stop_time;
  return !encloses || (queue == work.point.queue && run_covers_any);
}

class Measurer {
 public:
  Measurer(const Timeline& timeline, const WorkSums& sums, const ThreadWork& thread_work,
           const std::vector<MeasuredRun>& runs)
      : timeline_(timeline), runs_(runs), sums_(sums), thread_work_(thread_work) {}

  Truth measure(const MeasuredRun& run, WorkRange range) {
    std::vector<WorkIndex> uncovered;
    if (run.host || run.last_mark != nullptr) uncovered = sums_.outstanding(range, run.stop_time);
    std::erase_if(uncovered, [&](WorkIndex i) { return waits_for(run, timeline_.work[i]); });
    if (!uncovered.empty() && owners_.empty()) owners_ = find_owners(timeline_, runs_);

    Truth truth;
    const bool misses_kernels = std::ranges::any_of(uncovered, [&](WorkIndex i) {
      return timeline_.work[i].computes && timeline_.work[i].thread == run.stop_thread;
    });
    WorkCount foreign_count;
    std::vector<WorkIndex> foreign;
    for (const WorkIndex index : uncovered) {
      const Work& work = timeline_.work[index];
      const MeasuredRun* const owner = owners_[index];
      if ((owner != nullptr &&
           is_independent(*owner, run, work, uncovered.size() < range.size())) ||
          (!misses_kernels && is_prefetch(work, range, timeline_))) {
        foreign.push_back(index);
        foreign_count.add(work);
      } else if (work.thread == run.stop_thread ||
                 (run.host && thread_work_.should_count(run.thread, work.thread, run.start_time,
                                                        run.stop_time))) {
        add_missed(work, owner, truth);
      }
    }

    const WorkCount all = sums_.count(range);
    truth.work = {all.all - foreign_count.all, all.computing - foreign_count.computing};
    if (const auto coverage = sums_.cover(range, foreign)) {
      truth.busy_ms = to_ms(coverage->busy);
      truth.last_end = coverage->last_end;
      truth.is_estimated = sums_.has_estimates(range);
      truth.span_ms = coverage->busy > 0 ? to_ms(coverage->last_end - coverage->first_start) : 0;
    }
    if (truth.missed.all > 0) {
      if (const auto covered = sums_.cover(range, uncovered)) {
        truth.covered_busy_ms = to_ms(covered->busy);
      }
    }
    return truth;
  }

 private:
  void add_missed(const Work& work, const MeasuredRun* owner, Truth& truth) const {
    truth.missed.add(work);
    truth.missed_end = std::max(truth.missed_end, timeline_.end_of(work).value_or(0));
    if (work.is_unsampled && work.computes)
      truth.unsampled_end = std::max(truth.unsampled_end, timeline_.completed_at(work));
    truth.missed_is_timed_by = owner;
    if (truth.first_missed == nullptr) truth.first_missed = &work;
    truth.last_missed = &work;
    keep_longer(truth.longest_missed, timeline_.activities_of(work));
  }

  const Timeline& timeline_;
  const std::vector<MeasuredRun>& runs_;
  const WorkSums& sums_;
  const ThreadWork& thread_work_;
  std::vector<const MeasuredRun*> owners_;
};

}  // namespace

void measure_runs(const Timeline& timeline, const WorkSums& sums, const ThreadWork& thread_work,
                  std::vector<MeasuredRun>& runs) {
  Measurer measurer(timeline, sums, thread_work, runs);
  for (MeasuredRun& run : runs) {
    if (!run.range) continue;
    run.truth = measurer.measure(run, *run.range);
    // A run that seems to have no kernels may have some that could not be matched to their calls.
    if (run.truth.work.computing == 0 && timeline.unjoined_kernels + timeline.unjoined_copies > 0)
      run.is_verifiable = false;
  }
}

bool is_prefetch(const Work& work, WorkRange range, const Timeline& timeline) {
  constexpr std::size_t most_looked_at = 64;
  const auto activities = timeline.activities_of(work);
  if (work.computes || activities.empty() ||
      timeline.activity_names.at(activities.front().name) != "copy host to device")
    return false;
  auto kernels = std::span(timeline.work).subspan(range.first, range.size()) | std::views::reverse |
                 std::views::take(most_looked_at) |
                 std::views::filter([](const Work& other) { return other.computes; });
  return !kernels.empty() && std::ranges::none_of(kernels, [&](const Work& kernel) {
    return kernel.point.queue == work.point.queue;
  });
}

const Activity* longest_activity(const MeasuredRun& run) {
  const Activity* longest = run.truth.longest_missed;
  if (!run.range) return longest;
  for (WorkIndex i = run.range->first; i < run.range->last; ++i) {
    const Work& work = run.timeline->work[i];
    if (waits_for(run, work)) keep_longer(longest, run.timeline->activities_of(work));
  }
  return longest;
}

}  // namespace gputrace
