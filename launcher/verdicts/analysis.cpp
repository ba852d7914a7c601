#include "launcher/verdicts/analysis.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "launcher/saved/load.h"
#include "launcher/ties/rows.h"
#include "launcher/timeline/gaps.h"
#include "launcher/verdicts/claim_list.h"
#include "launcher/verdicts/experiment.h"
#include "launcher/verdicts/findings.h"
#include "launcher/verdicts/saved_verdicts.h"
#include "launcher/verdicts/work_summary.h"

namespace gputrace {
namespace {

using Timelines = std::vector<std::unique_ptr<const Timeline>>;

/// Also fills in what the report says of the run as a whole.
Timelines replay(const Evidence& evidence, Report& report) {
  Timelines timelines;
  for (const RecordedProcess& process : evidence.processes) {
    const Timeline& timeline = *timelines.emplace_back(
        build_timeline(process, static_cast<std::uint32_t>(report.processes.size())));
    report.is_partial = report.is_partial || process.records.has(trace::NoticeKind::partial);
    report.order_only = report.order_only || timeline.is_order_only;
    if (!timeline.threads.empty()) {
      report.processes.push_back(process.identity);
      report.used_gpu = report.used_gpu || !report.is_partial || !timeline.work.empty();
    }
    for (const Gap& gap : find_gaps(process, timeline)) add_once(report.gaps, gap);
  }
  if (report.processes.empty() && evidence.launcher) report.processes.push_back(*evidence.launcher);
  if (!report.used_gpu) return {};
  std::erase_if(report.gaps, std::mem_fn(&Gap::is_a_probe));
  return timelines;
}

Conditions conditions_during(std::span<const Timer> timers, const ConditionLog& log) {
  Nanos first_start = never;
  Nanos last_stop = 0;
  for (const Timer& timer : timers) {
    first_start = std::min(first_start, timer.runs.front()->start_time);
    last_stop = std::max(last_stop, timer.runs.back()->stop_time);
  }
  return conditions_between(log, std::min(first_start, last_stop), last_stop);
}

void add_verdicts(const Evidence& evidence, std::span<const Timeline* const> timelines,
                  Report& report) {
  std::deque<Discovery> processes;
  for (const Timeline* timeline : timelines) processes.emplace_back(*timeline);
  const auto claims = find_claims(
      processes, report.used_gpu ? std::span(evidence.output) : std::span<const OutputStream>(),
      evidence.values);
  const RowNames rows = name_rows(claims->all);
  Measurements measured = measure(processes, claims->timers, rows);
  Judgements judged = judge_usages(*claims, measured);

  Facts facts{timelines, measured.timers, claims->all, std::vector<bool>(measured.timers.size()),
              conditions_during(measured.timers, evidence.conditions)};
  for (std::size_t i = 0; i < claims->all.size(); ++i) {
    const std::optional<std::size_t> timer = judged.outcomes[i].timer;
    if (timer && claims->all[i].tie != nullptr) facts.is_printed[*timer] = true;
    facts.judged.push_back(
        {timer, judged.outcomes[i].is_proved, judged.outcomes[i].severity == Severity::error});
  }
  Findings findings = gather_findings(facts, judged, evidence.sources, !evidence.reruns.empty());
  for (const auto& [claim, rule] : findings.refuted) {
    Outcome& outcome = judged.outcomes[claim];
    outcome = {{Severity::error, rule->name}, outcome.timer, outcome.is_proved};
  }
  ClaimList list = list_claims(claims->all, judged.outcomes, measured);
  report.findings = std::move(findings.findings);
  report.timers = std::move(findings.timers);
  report.claims = std::move(list.claims);
  report.claim_counts = list.counts;
  report.conditions = facts.conditions;
  if (list.gap) report.gaps.push_back(*list.gap);
  if (claims->is_cut_short || judged.is_cut_short) {
    report.gaps.push_back(
        {output_limit, "The output has so many numbers that not every formula was tried on each.",
         "print fewer numbers, or run gputrace verify"});
  }
  if (!evidence.reruns.empty()) judge_by_experiment(evidence, processes, facts, report);
  add_work_summaries(timelines, measured.timers, report);
  for (auto& [name, range] : measured.ranges) report.ranges.push_back(std::move(range));
}

/// `timelines` has one for each of the evidence's processes, or none.
void add_lines(const Evidence& evidence, const Timelines& timelines, int context, Report& report) {
  std::vector<LineUse> lines;
  for (std::size_t i = 0; i < timelines.size(); ++i)
    std::ranges::move(lines_of(evidence.processes[i], *timelines[i], evidence.sources),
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
  Report report;
  const Timelines owned = replay(evidence, report);
  std::vector<const Timeline*> timelines;
  for (const auto& timeline : owned) timelines.push_back(timeline.get());
  add_verdicts(evidence, timelines, report);
  sort_report(report);
  std::erase_if(timelines, [](const Timeline* timeline) { return timeline->threads.empty(); });
  if (extras.picture) report.picture = draw(timelines);
  if (extras.lines) add_lines(evidence, owned, extras.context ? 3 : 0, report);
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
