#include "launcher/verdicts/work_summary.h"

#include <algorithm>
#include <map>

namespace gputrace {
namespace {

/// Visits each GPU activity that belongs to any of the runs, once.
void for_each_timed(const Timeline& timeline, std::vector<WorkRange> runs, const auto& visit) {
  std::ranges::sort(runs, {}, &WorkRange::first);
  for (WorkIndex next = 0; const WorkRange range : runs) {
    for (next = std::max(next, range.first); next < range.last; ++next)
      std::ranges::for_each(timeline.activities_of(timeline.work[next]), visit);
  }
}

}  // namespace

void add_work_summaries(std::span<const Timeline* const> timelines, std::span<const Timer> timers,
                        Report& report) {
  std::map<const Timeline*, std::vector<WorkRange>> runs;
  for (const Timer& timer : timers) {
    for (const MeasuredRun* run : timer.runs)
      runs[run->timeline].push_back(run->range.value_or(WorkRange{}));
  }
  std::map<std::pair<bool, std::string>, WorkSummary> by_name;
  for (const Timeline* timeline : timelines) {
    std::unordered_map<trace::Id, WorkSummary*> by_id;
    const auto add_timed = [&](const Activity& activity) {
      const bool is_kernel = activity.kind == trace::ActivityKind::kernel;
      by_id.at(activity.name)->timed[is_kernel ? activity.size : 0].add(activity);
    };
    for (const Activity& activity : timeline->activities) {
      WorkSummary*& summary = by_id[activity.name];
      if (summary == nullptr) {
        summary = &by_name[{activity.kind == trace::ActivityKind::kernel,
                            timeline->activity_names.at(activity.name)}];
        summary->is_opencl = !timeline->work.empty() && timeline->work.front().api == Api::opencl;
      }
      summary->add(activity);
      if (timers.empty()) add_timed(activity);
    }
    for_each_timed(*timeline, std::move(runs[timeline]), add_timed);
  }
  for (auto& [key, summary] : by_name) {
    summary.name = key.second;
    summary.is_untimed = summary.timed.empty();
    (key.first ? report.kernels : report.copies).push_back(std::move(summary));
  }
}

}  // namespace gputrace
