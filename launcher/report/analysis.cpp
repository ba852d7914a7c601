#include "launcher/report/analysis.h"

#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <sstream>

#include "launcher/report/gaps.h"
#include "launcher/report/verdicts.h"
#include "launcher/report/work_summary.h"
#include "launcher/timers/find_timers.h"
#include "trace/environment.h"

namespace gputrace {

namespace {

JobProcess describe(const trace::Process& process) {
  using namespace std::chrono;
  JobProcess described{
      .host = host_name(),
      .pid = process.header.pid,
      .clock_offset =
          (system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch()) / 1ns};
  for (const trace::NoticeText& notice : process.notices) {
    if (notice.kind != trace::NoticeKind::rank) continue;
    described.rank = static_cast<int>(notice.value);
    described.job_size = std::atoi(notice.text.c_str());
  }
  return described;
}

}  // namespace

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

void Analysis::add(trace::Process process) {
  Timeline& timeline = timelines_.emplace_back();
  report_.is_partial = report_.is_partial || process.has(trace::NoticeKind::partial);
  report_.order_only = report_.order_only || process.has(trace::NoticeKind::cupti_disabled);
  build_timeline(process, symbolizer_.stacks_of(process), timeline);
  if (!timeline.threads.empty()) {
    timeline.process = static_cast<std::uint32_t>(report_.processes.size());
    report_.processes.push_back(describe(process));
    report_.used_gpu = report_.used_gpu || !report_.is_partial || !timeline.work.empty();
  }
  for (const Gap& gap : find_gaps(process, timeline)) add_gap(gap);
}

void Analysis::add_gap(const Gap& gap) { add_once(report_.gaps, gap); }

Report Analysis::finish(bool with_picture) {
  std::vector<const Timeline*> timelines;
  timelines.reserve(timelines_.size());
  for (const Timeline& timeline : timelines_) timelines.push_back(&timeline);
  if (report_.used_gpu) {
    std::erase_if(report_.gaps, std::mem_fn(&Gap::is_a_probe));
  } else {
    timelines.clear();
  }
  FoundTimers found(timelines, output_);
  Nanos first_start = never;
  Nanos last_stop = 0;
  for (const Timer& timer : found.timers) {
    first_start = std::min(first_start, timer.runs.front().start_time);
    last_stop = std::max(last_stop, timer.runs.back().stop_time);
  }
  report_.conditions = conditions_between(conditions_, std::min(first_start, last_stop), last_stop);
  add_verdicts({timelines, found.timers, found.strays, report_.conditions}, report_);
  for (auto& [name, range] : found.ranges) report_.ranges.push_back(std::move(range));
  add_work_summaries(timelines, report_);
  sort_report(report_);
  std::erase_if(timelines, [](const Timeline* timeline) { return timeline->threads.empty(); });
  if (with_picture) report_.picture = draw(timelines);
  for (const std::string& path : symbolizer_.stale_modules()) add_gap(stale_module_gap(path));
  return std::move(report_);
}

Report analyse_folder(const std::filesystem::path& directory, bool with_picture) {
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
          : ConditionLog{.problem = "no sample was taken, which needs the launcher and CUDA"});
  return analysis.finish(with_picture);
}

}  // namespace gputrace
