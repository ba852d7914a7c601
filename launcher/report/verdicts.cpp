#include "launcher/report/verdicts.h"

#include <algorithm>
#include <map>
#include <utility>

#include "launcher/report/source.h"
#include "launcher/timers/ground_truth.h"
#include "launcher/timers/split_runs.h"

namespace gputrace {
namespace {

void add_measurements(const Runs& runs, std::vector<Measurement>& measurements) {
  for (const Run* run : runs) {
    const auto [start, stop] = window_of(*run);
    measurements.push_back({run->timeline->process,
                            run->thread,
                            start,
                            stop,
                            run->truth.last_end,
                            run->range.value_or(WorkRange{}),
                            {run->reported_ms, run->truth.busy_ms, run->truth.span_ms}});
  }
}

/// The runs that the rule judges worst.
Review judge_runs(const Timer& timer, const Rule& rule) {
  Review review;
  for (const Run& run : timer.runs) {
    const std::optional<Severity> severity = rule.judge(run);
    if (!severity || *severity < review.severity) continue;
    if (*severity > review.severity) review.runs.clear();
    review.severity = *severity;
    review.runs.push_back(&run);
  }
  if (!review.runs.empty())
    review.explanation = rule.explain(timer, *review.runs[review.runs.size() / 2]);
  return review;
}

Finding finding_of(const Rule& rule, Severity severity, Explanation explanation,
                   const Location& start, const Location& stop) {
  const std::string* const printed = std::exchange(explanation.printed_line, nullptr);
  return {.rule = std::string(rule.name),
          .severity = severity,
          .explanation = std::move(explanation),
          .location = stop,
          .relative_file = relative_path_of(stop.file),
          .excerpt = excerpt_of(start, stop),
          .printed = printed != nullptr ? *printed : ""};
}

Finding finding_of(const Rule& rule, const Timer& timer, const Review& review) {
  const Run& typical = *review.runs[review.runs.size() / 2];
  Finding finding =
      finding_of(rule, review.severity, review.explanation, *timer.start, *timer.stop);
  if (finding.printed.empty() && typical.printed_line != nullptr)
    finding.printed = *typical.printed_line;
  finding.has_other_work = typical.truth.work.all > 1;
  if (const Activity* const longest = longest_activity(typical)) {
    finding.main_work = typical.timeline->activity_names.at(longest->name);
    if (to_ms(longest->end - longest->start) < typical.truth.busy_ms.value_or(0))
      finding.has_other_work = true;
  }
  return finding;
}

class Judge {
 public:
  explicit Judge(Report& report) : report_(report) {}

  void take(const Timer& timer) {
    Runs runs;
    runs.reserve(timer.runs.size());
    for (const Run& run : timer.runs) runs.push_back(&run);
    const bool is_verified = std::ranges::all_of(timer.runs, &Run::is_verifiable);
    TimerSummary summary{.kind = timer.kind,
                         .verdict = std::string(is_verified ? verdict_ok : verdict_unverified),
                         .name = timer.name,
                         .start = *timer.start,
                         .stop = *timer.stop,
                         .split = mean_split(runs),
                         .first_split = timer.runs.front().split};
    add_measurements(runs, summary.runs);
    for (const Run& run : timer.runs) {
      if (run.printed_line != nullptr) summary.printed = *run.printed_line;
    }

    const bool waits =
        2 * std::ranges::count_if(timer.runs,
                                  [](const Run& run) { return run.truth.missed.computing > 0; }) <
        std::ssize(runs);
    for (const Rule* rule : all_rules()) {
      Review review;
      if (rule->judge != nullptr) review = judge_runs(timer, *rule);
      if (rule->review != nullptr && waits && summary.verdict == verdict_ok)
        review = rule->review(timer);
      if (review.runs.empty()) continue;
      if (review.severity > summary.severity) {
        summary.severity = review.severity;
        summary.verdict = rule->name;
      }
      add(*rule, timer, review);
    }
    report_.timers.push_back(std::move(summary));
  }

 private:
  /// Timers that end on one line for one cause share a finding.
  void add(const Rule& rule, const Timer& timer, const Review& review) {
    Finding own = finding_of(rule, timer, review);
    const auto [entry, is_new] = known_.try_emplace(key_of(own), report_.findings.size());
    Finding& finding =
        is_new ? report_.findings.emplace_back(std::move(own)) : report_.findings[entry->second];
    add_measurements(review.runs, finding.runs);
    finding.count = finding.runs.size();
    finding.timer_runs += timer.runs.size();
  }

  Report& report_;
  std::map<std::string, std::size_t> known_;
};

}  // namespace

void add_verdicts(const Evidence& evidence, Report& report) {
  Judge judge(report);
  for (const Timer& timer : evidence.timers) judge.take(timer);
  for (const Rule* rule : all_rules()) {
    if (rule->remarks == nullptr) continue;
    for (const Remark& remark : rule->remarks(evidence)) {
      Finding& finding = report.findings.emplace_back(finding_of(
          *rule, Severity::note, remark.explanation, *remark.location, *remark.location));
      finding.count = remark.count;
      finding.processes.assign(remark.processes.begin(), remark.processes.end());
    }
  }
}

}  // namespace gputrace
