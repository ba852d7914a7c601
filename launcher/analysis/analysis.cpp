#include "launcher/analysis/analysis.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "launcher/experiments/experiment.h"
#include "launcher/saved/load.h"
#include "launcher/verdicts/saved_verdicts.h"

namespace gputrace {
namespace {

void add_lines(const JudgedRun& run, int context, Report& report) {
  const Evidence& evidence = run.evidence;
  std::vector<LineUse> lines;
  for (std::size_t i = 0; i < run.timelines.size(); ++i)
    std::ranges::move(lines_of(evidence.processes[i], *run.timelines[i], evidence.sources),
                      std::back_inserter(lines));
  const auto keep_source = [&](const Location& place, int before) {
    if (!place.is_user_code() || place.line == 0) return;
    const std::map<int, std::string>& all = evidence.sources.file(place.file).lines;
    const auto first = all.lower_bound(place.line - before - context);
    if (first != all.end())
      report.sources[place.file].insert(first, all.upper_bound(place.line + context));
  };
  for (const LineUse& line : lines) keep_source(line.location, 0);
  for (const TimerSummary& timer : report.timers) {
    keep_source(timer.start, 0);
    keep_source(
        timer.stop,
        std::max(
            0, static_cast<int>(evidence.sources.excerpt_of(timer.start, timer.stop).size()) - 1));
  }
  report.lines = merge_lines(std::move(lines));
}

}  // namespace

Report judge(const Evidence& evidence, Extras extras) {
  JudgedRun run(evidence);
  conclude_experiments(run);
  Report report = std::move(run.report);
  sort_report(report);
  std::vector<const Timeline*> timelines = run.timeline_list;
  std::erase_if(timelines, [](const Timeline* timeline) { return timeline->threads.empty(); });
  if (extras.picture) report.picture = draw(timelines);
  if (extras.lines) add_lines(run, extras.context ? 3 : 0, report);
  for (const Gap& gap : evidence.all_gaps()) add_once(report.gaps, gap);
  return report;
}

Report report_on_trace(const std::filesystem::path& file, const ReportOptions& options) {
  TraceReader reader(file);
  if (reader.format() == 1) return read_saved_verdicts(reader, options.extras.picture);
  Evidence evidence = load_evidence(reader);
  evidence.add_user_code(options.user_code);
  return judge(evidence, options.extras);
}

}  // namespace gputrace
