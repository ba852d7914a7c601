#include "launcher/timers/measure/escapes.h"

#include <algorithm>
#include <optional>
#include <set>

namespace gputrace {
namespace {

std::optional<double> gpu_ms_of(std::span<const WorkIndex> kernels, const Timeline& timeline) {
  Nanos total = 0;
  for (const WorkIndex index : kernels) {
    if (!timeline.work[index].has_gpu_times) return std::nullopt;
    for (const Activity& activity : timeline.activities_of(timeline.work[index]))
      total += activity.end - activity.start;
  }
  return to_ms(total);
}

std::optional<Escape> escape_from_capture(const MeasuredRun& run, WorkRange range) {
  const Timeline& timeline = *run.timeline;
  const auto from = [&](WorkIndex index) {
    return std::ranges::lower_bound(timeline.partial_replays, index, {}, &PartialReplay::launch);
  };
  std::optional<Escape> found;
  std::map<const std::vector<WorkIndex>*, int> replays;
  for (const PartialReplay& replay : std::ranges::subrange(from(range.first), from(range.last))) {
    if (replay.escaped == nullptr) {
      if (run.truth.work.computing == 0) found = {.work = &timeline.work[replay.launch]};
    } else {
      // If the run includes the capture, the escaped kernels ran once inside it, so count from -1.
      ++replays.try_emplace(replay.escaped, replay.escaped->front() >= range.first ? -1 : 0)
            .first->second;
    }
  }
  std::erase_if(replays, [](const auto& graph) { return graph.second == 0; });
  if (replays.empty()) return found;
  found = {.work = &timeline.work[replays.begin()->first->front()]};
  double missing_ms = 0;
  for (const auto& [kernels, count] : replays) {
    const std::optional<double> ms = gpu_ms_of(*kernels, timeline);
    if (!ms) return found;
    missing_ms += *ms * count;
  }
  found->true_ms =
      std::max(run.reported_ms.value_or(0), run.truth.busy_ms.value_or(0) + missing_ms);
  return found;
}

/// `timing_threads` have timers of their own.
std::optional<Escape> escape_to_thread(const MeasuredRun& run, const ThreadWork& thread_work,
                                       const std::set<std::uint32_t>& timing_threads) {
  const Timeline& timeline = *run.timeline;
  std::vector<WorkIndex> kernels =
      thread_work.left_to_threads(run.thread, run.start_time, run.stop_time);
  std::erase_if(kernels,
                [&](WorkIndex i) { return timing_threads.contains(timeline.work[i].thread); });
  if (kernels.empty()) return std::nullopt;
  Escape found{.kind = Escape::Kind::thread, .work = &timeline.work[kernels.front()]};
  const std::optional<double> busy_ms = gpu_ms_of(kernels, timeline);
  if (!busy_ms) return found;
  Nanos end = run.stop_time;
  for (const WorkIndex index : kernels)
    end = std::max(end, timeline.end_of(timeline.work[index]).value_or(0));
  // A thread that mostly sleeps, as a heartbeat does, is not the timed work.
  const double span_ms = to_ms(end - found.work->submitted);
  if (*busy_ms < 0.1 * std::max(span_ms, run.wall_ms())) return std::nullopt;
  found.true_ms = to_ms(end - run.start_time);
  return found;
}

}  // namespace

void find_escapes(std::span<MeasuredRun> runs, const ThreadWork& thread_work) {
  std::set<std::uint32_t> timing_threads;
  for (const MeasuredRun& run : runs) timing_threads.insert(run.thread);
  for (MeasuredRun& run : runs) {
    if (!run.range || run.lacks_calls) continue;
    std::optional<Escape> escape = escape_from_capture(run, *run.range);
    if (!escape && run.host) escape = escape_to_thread(run, thread_work, timing_threads);
    if (escape) run.escape = std::make_shared<const Escape>(*escape);
  }
}

}  // namespace gputrace
