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
