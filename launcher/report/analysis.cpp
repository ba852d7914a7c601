#include "launcher/report/analysis.h"

#include <algorithm>

#include "launcher/report/gaps.h"
#include "launcher/report/verdicts.h"
#include "launcher/report/work_summary.h"
#include "launcher/timers/event_runs.h"
#include "launcher/timers/failures.h"
#include "launcher/timers/ground_truth.h"
#include "trace/environment.h"

namespace gputrace {

void Analysis::add(trace::Process process) {
  Timeline& timeline = timelines_.emplace_back();
  report_.used_gpu = report_.used_gpu || !process.calls.empty();
  report_.order_only = report_.order_only || process.has(trace::NoticeKind::cupti_disabled);
  build_timeline(process, symbolizer_.stacks_of(process), timeline);
  for (Gap& gap : find_gaps(process, timeline)) add_gap(std::move(gap));

  std::vector<Run> runs = find_event_runs(timeline);
  measure_runs(timeline, runs);
  assign_failures(timeline, runs);
  runs_.insert(runs_.end(), runs.begin(), runs.end());
}

void Analysis::add_gap(Gap gap) {
  if (std::ranges::count(report_.gaps, gap) == 0) report_.gaps.push_back(std::move(gap));
}

Report Analysis::finish() {
  std::vector<const Timeline*> timelines;
  for (const Timeline& timeline : timelines_) timelines.push_back(&timeline);
  add_verdicts(timelines, group_runs(std::move(runs_)), report_);
  add_work_summaries(timelines, report_);
  for (const std::string& path : symbolizer_.stale_modules()) add_gap(stale_module_gap(path));
  return std::move(report_);
}

Report analyse_folder(const std::filesystem::path& directory) {
  Analysis analysis;
  const auto files = trace::raw_files_in(directory);
  for (const auto& file : files) analysis.add(trace::read_process(file));
  if (files.empty() && !exists(directory / environment::loaded_marker)) {
    analysis.add_gap(not_loaded_gap());
  }
  return analysis.finish();
}

}  // namespace gputrace
