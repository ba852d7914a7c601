#include "launcher/report/analysis.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>

#include "launcher/report/gaps.h"
#include "launcher/report/verdicts.h"
#include "launcher/report/work_summary.h"
#include "launcher/timers/find_timers.h"
#include "trace/environment.h"

namespace gputrace {

void Analysis::add(trace::Process process) {
  Timeline& timeline = timelines_.emplace_back();
  report_.used_gpu = report_.used_gpu || std::ranges::any_of(process.calls, trace::uses_gpu);
  report_.order_only = report_.order_only || process.has(trace::NoticeKind::cupti_disabled);
  build_timeline(process, symbolizer_.stacks_of(process), timeline);
  for (Gap& gap : find_gaps(process, timeline)) add_gap(std::move(gap));
}

void Analysis::add_gap(Gap gap) {
  if (std::ranges::count(report_.gaps, gap) == 0) report_.gaps.push_back(std::move(gap));
}

Report Analysis::finish() {
  std::vector<const Timeline*> timelines;
  timelines.reserve(timelines_.size());
  for (const Timeline& timeline : timelines_) timelines.push_back(&timeline);
  if (report_.used_gpu) {
    std::erase_if(report_.gaps, std::mem_fn(&Gap::is_a_probe));
  } else {
    timelines.clear();
  }
  const FoundTimers found(timelines, output_);
  Nanos first_start = never;
  Nanos last_stop = 0;
  for (const Timer& timer : found.timers) {
    first_start = std::min(first_start, timer.runs.front().start_time);
    last_stop = std::max(last_stop, timer.runs.back().stop_time);
  }
  report_.conditions = conditions_between(conditions_, std::min(first_start, last_stop), last_stop);
  add_verdicts({timelines, found.timers, found.strays, report_.conditions}, report_);
  report_.ranges = summarize_ranges(found.ranges);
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
  for (const char* stream : {"1", "2"}) {
    if (!analysis.saw_gpu_use()) break;
    std::ostringstream text;
    text << std::ifstream(directory / (std::string(environment::output_prefix) + stream)).rdbuf();
    analysis.add_output(text.view());
  }
  std::ifstream conditions(directory / environment::conditions_file);
  analysis.set_conditions(
      conditions
          ? read_conditions(conditions)
          : ConditionLog{.problem = "they are read only for CUDA devices, and by the launcher"});
  return analysis.finish();
}

}  // namespace gputrace
