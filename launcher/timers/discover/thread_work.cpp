#include "launcher/timers/discover/thread_work.h"

#include <algorithm>

#include "launcher/timeline/failures.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

/// The part of a sorted range whose times lie after `start`, up to `stop`.
template <class Range, class TimeOf>
auto between(const Range& range, Nanos start, Nanos stop, TimeOf time_of) {
  return std::ranges::subrange(std::ranges::upper_bound(range, start, {}, time_of),
                               std::ranges::upper_bound(range, stop, {}, time_of));
}

}  // namespace

ThreadWork::ThreadWork(const Timeline& timeline) : timeline_(timeline) {
  if (timeline.clock_reads.empty()) return;
  const auto count = static_cast<WorkIndex>(timeline.work.size());
  for (WorkIndex i = 0; i < count; ++i) work_by_thread_[timeline.work[i].thread].push_back(i);
  by_completion_ = IndexList::sorted(
      0, count, [&](WorkIndex i) { return timeline.completed_at(timeline.work[i]); });
  const auto silencer = std::ranges::find_if(timeline.failures, silences_launches);
  if (silencer != timeline.failures.end()) silenced_from_ = silencer->time;
}

bool ThreadWork::should_count(std::uint32_t thread, std::uint32_t other, Nanos start,
                              Nanos stop) const {
  if (thread == other) return true;
  const GpuThread& life = timeline_.threads.at(other);
  const bool uses_gpu = timeline_.threads.contains(thread);
  if (life.first_call > start && life.last_call < stop &&
      (uses_gpu || thread == timeline_.main_thread))
    return true;
  return uses_gpu && is_helper(other);
}

bool ThreadWork::holds_between(const ClockRead& start, const ClockRead& stop) const {
  if (start.next_work < stop.next_work) {
    const auto submits = [&](const auto& thread_and_work) {
      const auto& [thread, work] = thread_and_work;
      const auto first = std::ranges::lower_bound(work, start.next_work);
      return first != work.end() && *first < stop.next_work &&
             (thread == stop.thread || should_count(start.thread, thread, start.time, stop.time));
    };
    if (timeline_.work[start.next_work].thread == start.thread ||
        std::ranges::any_of(work_by_thread_, submits))
      return true;
  }
  if (std::ranges::any_of(between(timeline_.failures, start.time, stop.time, &Failure::time),
                          [&](const Failure& failure) {
                            return failure.thread == stop.thread && spoils_timers(failure);
                          })) {
    return true;
  }
  // Without a wait, a longer interval may be CPU work that is meant to overlap the new thread's.
  constexpr Nanos longest_thread_start = 10'000'000;
  if (stop.time - start.time < longest_thread_start &&
      !left_to_threads(start.thread, start.time, stop.time).empty())
    return true;
  return !waits(stop.thread, start.time, stop.time).empty() &&
         (!completed(start.time, stop.time).empty() || silenced_from_ < start.time ||
          !left_to_threads(start.thread, start.time, stop.time).empty());
}

std::vector<WorkIndex> ThreadWork::left_to_threads(std::uint32_t thread, Nanos start,
                                                   Nanos stop) const {
  std::vector<WorkIndex> kernels;
  for (const ThreadStart& started : std::ranges::subrange(
           std::ranges::lower_bound(timeline_.thread_starts, ThreadStart{thread, start}),
           std::ranges::lower_bound(timeline_.thread_starts, ThreadStart{thread, stop}))) {
    const auto own = work_by_thread_.find(started.thread);
    if (own == work_by_thread_.end() || is_helper(started.thread) ||
        timeline_.threads.at(started.thread).last_call < stop)
      continue;
    auto computing =
        own->second | std::views::filter([&](WorkIndex i) { return timeline_.work[i].computes; });
    if (computing.empty()) continue;
    const Work& first = timeline_.work[computing.front()];
    if (std::min(timeline_.end_of(first).value_or(never), timeline_.completed_at(first)) > stop)
      std::ranges::copy(computing, std::back_inserter(kernels));
  }
  return kernels;
}

std::span<const Wait> ThreadWork::waits(std::uint32_t thread, Nanos start, Nanos stop) const {
  const auto life = timeline_.threads.find(thread);
  if (life == timeline_.threads.end()) return {};
  return between(life->second.waits, start, stop, &Wait::end);
}

IndexList::Part ThreadWork::completed(Nanos start, Nanos stop) const {
  return between(by_completion_, start, stop,
                 [&](WorkIndex i) { return timeline_.completed_at(timeline_.work[i]); });
}

bool ThreadWork::is_helper(std::uint32_t thread) const {
  const auto [entry, is_new] = helpers_.try_emplace(thread);
  if (is_new) {
    // A tail call can leave a thread of the user's binary with no frame of the user's source.
    const Location& site = timeline_.work[*work_by_thread_.at(thread).begin()].stack->site();
    entry->second = !site.is_user_code() && (site.is_python || site.module.empty() ||
                                             trace::is_library_module(*site.module));
  }
  return entry->second;
}

}  // namespace gputrace
