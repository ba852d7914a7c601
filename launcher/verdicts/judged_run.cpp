#include "launcher/verdicts/judged_run.h"

#include <algorithm>
#include <functional>

#include "launcher/ties/rows.h"
#include "launcher/timeline/gaps.h"
#include "launcher/verdicts/claim_list.h"
#include "launcher/verdicts/findings.h"
#include "launcher/verdicts/work_summary.h"

namespace gputrace {
namespace {

using Timelines = std::vector<std::unique_ptr<const Timeline>>;

/// Also fills in what the report says of the run as a whole.
Timelines build_timelines(const Evidence& evidence, Report& report) {
  const bool shares_gpu =
      std::ranges::any_of(evidence.conditions.samples,
                          [](const ConditionSample& sample) { return sample.other_processes > 0; });
  Timelines timelines;
  for (const RecordedProcess& process : evidence.processes) {
    const Timeline& timeline = *timelines.emplace_back(
        build_timeline(process, static_cast<std::uint32_t>(report.processes.size()), shares_gpu));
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

}  // namespace

FoundClaims::FoundClaims(const Evidence& all)
    : evidence(all), timelines(build_timelines(all, outline)) {
  for (const auto& timeline : timelines) processes.emplace_back(*timeline);
  claims = outline.used_gpu ? find_claims(processes, all) : std::make_unique<Claims>();
}

JudgedRun::JudgedRun(const Evidence& all) : FoundClaims(all) {
  for (const auto& timeline : timelines) timeline_list.push_back(timeline.get());
  judge();
}

void JudgedRun::judge_again() {
  if (outline.used_gpu) tie_by_replay(processes, evidence, *claims);
  judge();
}

void JudgedRun::judge() {
  report = outline;
  rows = name_rows(claims->all);
  measured = measure(processes, claims->timers, rows);
  WorkCounter counter(timeline_list, evidence.reruns);
  Judgements judged = judge_usages(*claims, measured, counter);
  facts = {timeline_list, measured.timers, claims->all, std::vector<bool>(measured.timers.size()),
           conditions_during(measured.timers, evidence.conditions)};
  facts.judged.reserve(claims->all.size());
  for (std::size_t i = 0; i < claims->all.size(); ++i) {
    const std::optional<std::size_t> timer = judged.outcomes[i].timer;
    if (timer && claims->all[i].tie != nullptr) facts.is_printed[*timer] = true;
    const CheckedWork& work = judged.outcomes[i].work;
    facts.judged.push_back({timer, judged.outcomes[i].is_proved, judged.outcomes[i].severity,
                            work.has(CountCheck::Result::right),
                            work.peak ? std::make_shared<const Peak>(*work.peak) : nullptr});
  }
  Findings findings = gather_findings(facts, judged, evidence.sources, !evidence.reruns.empty());
  for (const auto& [claim, grounds] : findings.remarked) {
    Outcome& outcome = judged.outcomes[claim];
    static_cast<Grounds&>(outcome) = grounds;
    outcome.corrected = outcome.untraced = std::nullopt;
  }
  ClaimList list = list_claims(claims->all, judged.outcomes, measured);
  report.findings = std::move(findings.findings);
  report.timers = std::move(findings.timers);
  report.claims = std::move(list.claims);
  report.claim_counts = list.counts;
  report.conditions = facts.conditions;
  if (list.gap) report.gaps.push_back(*list.gap);
  // A search that stopped early is no gap if the replays have since decided every number.
  const bool is_settled = !evidence.reruns.empty() && !claims->replays.has_untested_numbers &&
                          list.counts[ClaimVerdict::unchecked] == 0;
  if ((claims->is_cut_short || judged.is_cut_short) && !is_settled) {
    report.gaps.push_back(
        {output_limit, "The output has so many numbers that not every formula was tried on each.",
         "print fewer numbers, or run gputrace verify"});
  }
  add_work_summaries(timeline_list, measured.timers, report);
  for (auto& [name, range] : measured.ranges) report.ranges.push_back(std::move(range));
}

}  // namespace gputrace
