#include "launcher/verdicts/findings.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "launcher/timers/measure/ground_truth.h"
#include "launcher/timers/measure/split_runs.h"
#include "launcher/verdicts/claim_list.h"
#include "launcher/verdicts/wait_places.h"

namespace gputrace {
namespace {

void add_measurements(const Runs& runs, std::vector<Measurement>& measurements) {
  if (measurements.empty()) measurements.reserve(runs.size());
  for (const MeasuredRun* run : runs) {
    const auto [start, stop] = window_of(*run);
    measurements.push_back(
        {run->timeline->process,
         run->thread,
         start,
         stop,
         run->truth.last_end,
         run->range.value_or(WorkRange{}),
         {run->reported_ms, run->truth.busy_ms, run->truth.span_ms, run->truth.is_estimated}});
  }
}

auto key_of_run(const Run& run) {
  return std::tuple(run.start_time, run.stop_time, run.timeline->process, run.reading);
}

/// One rule's worst objections to the runs of one timer.
struct Worst {
  Severity severity = Severity::note;
  std::vector<std::pair<const MeasuredRun*, const Usage*>> runs;
};

std::vector<std::map<const Rule*, Worst>> worst_by_timer(std::size_t timers,
                                                         std::span<const RuleResult> results) {
  std::vector<std::map<const Rule*, Worst>> all(timers);
  for (const auto& [rule, usage, objection] : results) {
    for (const MeasuredRun* run : objection.runs) {
      Worst& worst = all[run->timer][rule];
      if (objection.severity > worst.severity) worst = {objection.severity};
      if (objection.severity == worst.severity) worst.runs.emplace_back(run, &usage);
    }
  }
  return all;
}

class Gatherer {
 public:
  Gatherer(const Facts& facts, const Judgements& judged, const Sources& sources, bool with_waits)
      : facts_(facts), judged_(judged), sources_(sources), with_waits_(with_waits) {}

  Findings gather() {
    std::vector<const Claim*> last_claims(facts_.timers.size());
    for (std::size_t i = 0; i < facts_.claims.size(); ++i) {
      if (const auto timer = judged_.outcomes[i].timer) last_claims[*timer] = &facts_.claims[i];
    }
    auto objections = worst_by_timer(facts_.timers.size(), judged_.results);
    for (std::size_t i = 0; i < facts_.timers.size(); ++i) {
      // Advise only on timers whose numbers are printed, unless the program prints no timings at
      // all.
      const bool is_read = last_claims[i] != nullptr || facts_.claims.empty();
      add_timer(facts_.timers[i], objections[i], last_claims[i],
                is_read && !judged_.is_meant_to_idle[i]);
    }
    for (const Rule* rule : all_rules()) {
      if (rule->remarks != nullptr) add_remarks(*rule);
    }
    return std::move(found_);
  }

 private:
  void add_timer(const Timer& timer, std::map<const Rule*, Worst>& objections, const Claim* claim,
                 bool wants_advice) {
    const bool is_verified = std::ranges::all_of(timer.runs, [](const MeasuredRun* run) {
      return run->is_verifiable && !run->timeline->is_cut_off;
    });
    TimerSummary summary{
        .kind = timer.kind,
        .verdict = std::string(is_verified ? verdict_ok : verdict_unverified),
        .name = timer.name,
        .kernel = timer.kernel,
        .shape = timer.shape,
        .shape_is_launch_size = !timer.shape.empty() && timer.shape != timer.runs.back()->row,
        .is_a_harness_loop = timer.runs.front()->is_a_harness_loop,
        .start = *timer.start,
        .stop = *timer.stop,
        .printed = claim != nullptr ? std::string(claim->series->line_of(claim->position)) : "",
        .split = mean_split(timer.runs),
        .first_split = timer.runs.front()->split};
    add_measurements(timer.runs, summary.runs);
    const bool waits = 2 * std::ranges::count_if(timer.runs,
                                                 [](const MeasuredRun* run) {
                                                   return run->truth.missed.computing > 0;
                                                 }) <
                       std::ssize(timer.runs);
    for (const Rule* rule : all_rules()) {
      if (const auto own = objections.find(rule); own != objections.end()) {
        add_objection(*rule, timer, own->second);
        if (own->second.severity <= summary.severity) continue;
        summary.severity = own->second.severity;
        summary.verdict = rule->name;
      } else if (rule->advise != nullptr && wants_advice && waits &&
                 summary.verdict == verdict_ok) {
        const auto [runs, explanation] = rule->advise(timer);
        if (runs.empty()) continue;
        Finding finding = finding_at(rule->name, Severity::note, explanation, *timer.start,
                                     *timer.stop, sources_);
        finding.printed = summary.printed;
        add(std::move(finding), timer, runs, *runs[runs.size() / 2]);
      }
    }
    found_.timers.push_back(std::move(summary));
  }

  void add_objection(const Rule& rule, const Timer& timer, Worst& worst) {
    // A run that went into several printed numbers is listed once, with the first of them.
    std::ranges::stable_sort(worst.runs, {},
                             [](const auto& entry) { return key_of_run(*entry.first); });
    Runs runs;
    std::vector<std::size_t> printed;
    for (std::size_t i = 0; i < worst.runs.size(); ++i) {
      if (!runs.empty() && key_of_run(*runs.back()) == key_of_run(*worst.runs[i].first)) continue;
      runs.push_back(worst.runs[i].first);
      if (worst.runs[i].second->claim != nullptr) printed.push_back(i);
    }
    const auto [typical, usage] =
        worst.runs[printed.empty() ? worst.runs.size() / 2 : printed[printed.size() / 2]];
    Finding finding = finding_at(rule.name, worst.severity, rule.explain(timer, *usage, *typical),
                                 *timer.start, *timer.stop, sources_);
    if (usage->claim != nullptr) {
      const auto position = static_cast<std::size_t>(usage->claim - facts_.claims.data());
      const JudgedClaim claim = describe(*usage->claim, judged_.outcomes[position]);
      finding.claim = position;
      finding.printed = claim.line;
      if (claim.rule == rule.name) finding.corrected = corrected_text(claim);
    }
    add(std::move(finding), timer, runs, *typical);
  }

  /// Timers that end on one line for one cause share a finding.
  void add(Finding own, const Timer& timer, const Runs& runs, const MeasuredRun& typical) {
    own.has_other_work = typical.truth.work.all > 1;
    if (const Activity* const longest = longest_activity(typical)) {
      own.main_work = typical.timeline->activity_names.at(longest->name);
      if (to_ms(longest->end - longest->start) < typical.truth.busy_ms.value_or(0))
        own.has_other_work = true;
    }
    const auto [entry, is_new] = known_.try_emplace(key_of(own), found_.findings.size());
    Finding& finding =
        is_new ? found_.findings.emplace_back(std::move(own)) : found_.findings[entry->second];
    add_measurements(runs, finding.runs);
    finding.count = finding.runs.size();
    finding.timer_runs += timer.runs.size();
    finding.timers.push_back(typical.timer);
    if (with_waits_) add_wait_places(timer, runs, finding);
  }

  void add_remarks(const Rule& rule) {
    for (const Remark& remark : rule.remarks(facts_)) {
      Finding& finding = found_.findings.emplace_back(
          finding_at(rule.name, remark.objects_to.empty() ? Severity::note : remark.severity,
                     remark.explanation, *remark.location, *remark.location, sources_));
      for (const std::size_t claim : remark.objects_to)
        found_.remarked[claim] = {remark.severity, rule.name};
      finding.count = remark.count;
      finding.printed = remark.printed_line;
      finding.processes.assign(remark.processes.begin(), remark.processes.end());
    }
  }

  const Facts& facts_;
  const Judgements& judged_;
  const Sources& sources_;
  bool with_waits_;
  Findings found_;
  std::map<std::string, std::size_t> known_;
};

}  // namespace

Findings gather_findings(const Facts& facts, const Judgements& judged, const Sources& sources,
                         bool with_waits) {
  return Gatherer(facts, judged, sources, with_waits).gather();
}

Finding finding_at(std::string_view rule, Severity severity, Explanation explanation,
                   const Location& start, const Location& stop, const Sources& sources) {
  return {.rule = std::string(rule),
          .severity = severity,
          .explanation = std::move(explanation),
          .location = stop,
          .relative_file = sources.file(stop.file).relative_path,
          .excerpt = sources.excerpt_of(start, stop)};
}

}  // namespace gputrace
