#include "launcher/report/work_summary.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "launcher/timers/median.h"

namespace gputrace {
namespace {

using Durations = std::map<std::string, std::vector<double>>;

std::vector<WorkSummary> summarize(const Durations& durations) {
  std::vector<WorkSummary> summaries;
  for (const auto& [name, values] : durations) {
    const auto [shortest, longest] = std::ranges::minmax(values);
    summaries.push_back({.name = name,
                         .count = values.size(),
                         .total_ms = std::accumulate(values.begin(), values.end(), 0.0),
                         .median_ms = median(values).value_or(0),
                         .min_ms = shortest,
                         .max_ms = longest});
  }
  std::ranges::stable_sort(summaries, std::greater(), &WorkSummary::total_ms);
  return summaries;
}

}  // namespace

std::vector<RangeSummary> summarize_ranges(const std::map<std::string, RangeTimes>& ranges) {
  std::vector<RangeSummary> summaries;
  for (const auto& [name, times] : ranges) {
    const auto& [host_ms, busy_ms] = times;
    RangeSummary& summary = summaries.emplace_back(
        RangeSummary{name, host_ms.size(), std::reduce(host_ms.begin(), host_ms.end())});
    if (busy_ms.size() < host_ms.size()) continue;
    summary.gpu_total_ms = std::reduce(busy_ms.begin(), busy_ms.end());
    summary.gpu_median_ms = median(busy_ms);
  }
  std::ranges::stable_sort(summaries, std::greater(), &RangeSummary::gpu_total_ms);
  return summaries;
}

void add_work_summaries(std::span<const Timeline* const> timelines, Report& report) {
  Durations kernels;
  Durations copies;
  for (const Timeline* timeline : timelines) {
    std::unordered_map<trace::Id, std::vector<double>*> by_id;
    for (const Activity& activity : timeline->activities) {
      std::vector<double>*& values = by_id[activity.name];
      if (values == nullptr) {
        Durations& table = activity.kind == trace::ActivityKind::kernel ? kernels : copies;
        values = &table[timeline->activity_names.at(activity.name)];
      }
      values->push_back(to_ms(activity.end - activity.start));
    }
  }
  report.kernels = summarize(kernels);
  report.copies = summarize(copies);
}

}  // namespace gputrace
