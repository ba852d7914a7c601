#include "launcher/verdicts/work_summary.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

namespace gputrace {

namespace {

/// The names of all that the GPU did within some run.
std::set<std::string_view> timed_names(std::span<const Timer> timers) {
  std::map<const Timeline*, std::vector<WorkRange>> ranges;
  for (const Timer& timer : timers) {
    for (const MeasuredRun* run : timer.runs)
      ranges[run->timeline].push_back(run->range.value_or(WorkRange{}));
  }
  std::set<std::string_view> names;
  for (auto& [timeline, own] : ranges) {
    std::ranges::sort(own, {}, &WorkRange::first);
    std::unordered_set<trace::Id> ids;
    for (WorkIndex next = 0; const WorkRange range : own) {
      for (next = std::max(next, range.first); next < range.last; ++next) {
        for (const Activity& activity : timeline->activities_of(timeline->work[next]))
          ids.insert(activity.name);
      }
    }
    for (const trace::Id id : ids) names.insert(timeline->activity_names.at(id));
  }
  return names;
}

}  // namespace

void add_work_summaries(std::span<const Timeline* const> timelines, std::span<const Timer> timers,
                        Report& report) {
  std::map<std::pair<bool, std::string>, WorkSummary> by_name;
  for (const Timeline* timeline : timelines) {
    std::unordered_map<trace::Id, WorkSummary*> by_id;
    for (const Activity& activity : timeline->activities) {
      WorkSummary*& summary = by_id[activity.name];
      if (summary == nullptr) {
        summary = &by_name[{activity.kind == trace::ActivityKind::kernel,
                            timeline->activity_names.at(activity.name)}];
        summary->is_opencl = !timeline->work.empty() && timeline->work.front().api == Api::opencl;
      }
      if (activity.is_estimated) {
        ++summary->unsampled;
        summary->unsampled_length += activity.end - activity.start;
      } else {
        summary->lengths.push_back(activity.end - activity.start);
        summary->sizes.push_back(activity.size);
      }
    }
  }
  const std::set<std::string_view> timed = timed_names(timers);
  for (auto& [key, summary] : by_name) {
    summary.name = key.second;
    summary.is_untimed = !timers.empty() && !timed.contains(key.second);
    (key.first ? report.kernels : report.copies).push_back(std::move(summary));
  }
}

}  // namespace gputrace
