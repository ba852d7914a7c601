#include "launcher/timers/measure/ranges.h"

#include <algorithm>

namespace gputrace {
namespace {

using Names = std::vector<std::string_view>;

class RangeIndex {
 public:
  /// The names of the NVTX ranges that enclose the run, innermost first.
  Names names_around(const MeasuredRun& run) {
    const auto [threads, is_new] = by_timeline_.try_emplace(run.timeline);
    if (is_new) {
      for (const Range& range : run.timeline->ranges)
        threads->second[range.thread].push_back(&range);
    }
    const std::vector<const Range*>& ranges = threads->second[run.thread];
    const auto after = std::ranges::upper_bound(ranges, run.start_time, {}, &Range::begin);
    Names names;
    for (const Range* range = after != ranges.begin() ? *std::prev(after) : nullptr;
         range != nullptr; range = range->outer) {
      // A range that is never closed would name every later timer.
      if (range->end >= run.stop_time && range->end != never) names.emplace_back(*range->name);
    }
    return names;
  }

 private:
  std::map<const Timeline*, std::map<std::uint32_t, std::vector<const Range*>>> by_timeline_;
};

}  // namespace

void measure_ranges(const Timeline& timeline, const WorkSums& sums,
                    std::map<std::string, RangeSummary>& ranges) {
  for (const Range& range : timeline.ranges) {
    if (range.end == never) continue;
    std::vector<WorkIndex> foreign;
    for (WorkIndex i = range.first_work; timeline.threads.size() > 1 && i < range.last_work; ++i) {
      const Work& work = timeline.work[i];
      if (work.thread != range.thread && work.stack->site().is_user_code()) foreign.push_back(i);
    }
    RangeSummary& times = ranges[*range.name];
    times.name = *range.name;
    times.lengths.push_back(range.end - range.begin);
    if (sums.has_estimates({range.first_work, range.last_work})) times.is_estimated = true;
    if (const auto coverage = sums.cover({range.first_work, range.last_work}, foreign))
      times.busy.push_back(coverage->busy);
  }
}

void name_timers(std::span<Timer> timers) {
  RangeIndex index;
  for (Timer& timer : timers) {
    Names common = index.names_around(*timer.runs.front());
    for (auto run = timer.runs.begin(); run != timer.runs.end() && !common.empty(); ++run) {
      const Names own = index.names_around(**run);
      std::erase_if(common,
                    [&](std::string_view name) { return std::ranges::count(own, name) == 0; });
    }
    if (!common.empty()) timer.name = common.front();
  }
}

}  // namespace gputrace
