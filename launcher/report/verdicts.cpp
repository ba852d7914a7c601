#include "launcher/report/verdicts.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <tuple>
#include <utility>

#include "launcher/timers/ground_truth.h"
#include "launcher/timers/median.h"
#include "launcher/timers/split_runs.h"

namespace gputrace {
namespace {

std::optional<double> reported_ms(const Run* run) { return run->reported_ms; }
std::optional<double> busy_ms(const Run* run) { return run->truth.busy_ms; }
std::optional<double> span_ms(const Run* run) { return run->truth.span_ms; }

Times times_of(const Runs& runs) {
  return {median(known_values(runs, reported_ms)), median(known_values(runs, busy_ms)),
          median(known_values(runs, span_ms))};
}

std::string source_at(const Location& location) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(location.file, error)) return {};
  std::ifstream file(location.file);
  std::string text;
  for (int line = 0; line < location.line; ++line) {
    if (!std::getline(file, text)) return {};
  }
  return boost::algorithm::trim_copy(text);
}

/// The runs that a rule judges worst.
struct Objection {
  const Rule* rule = nullptr;
  const Timer* timer = nullptr;
  Severity severity = Severity::note;
  Runs runs;
  std::size_t timer_runs = 0;
  /// Only from a review.
  std::optional<Explanation> explanation;
};

Objection objection_to(const Timer& timer, const Rule& rule, bool may_review) {
  Objection objection{.rule = &rule, .timer = &timer, .timer_runs = timer.runs.size()};
  if (rule.review != nullptr && may_review) {
    Review review = rule.review(timer);
    objection.severity = review.severity;
    objection.runs = std::move(review.runs);
    objection.explanation = std::move(review.explanation);
  }
  if (rule.judge == nullptr) return objection;
  for (const Run& run : timer.runs) {
    const std::optional<Severity> severity = rule.judge(run);
    if (!severity || *severity < objection.severity) continue;
    if (*severity > objection.severity) objection.runs.clear();
    objection.severity = *severity;
    objection.runs.push_back(&run);
  }
  return objection;
}

Finding finding_of(const Objection& objection, const Run& typical) {
  Finding finding{.rule = std::string(objection.rule->name),
                  .severity = objection.severity,
                  .explanation = objection.explanation
                                     ? *objection.explanation
                                     : objection.rule->explain(*objection.timer, typical),
                  .location = *objection.timer->stop,
                  .printed = typical.printed_line != nullptr ? *typical.printed_line : "",
                  .has_other_work = typical.truth.work.all > 1};
  if (const Activity* const longest = longest_activity(typical)) {
    finding.main_work = typical.timeline->activity_names.at(longest->name);
    const double length = to_ms(longest->end - longest->start);
    finding.has_other_work = finding.has_other_work || length < typical.truth.busy_ms.value_or(0);
  }
  return finding;
}

/// Timers that end on one line for one cause share a finding.
std::vector<Finding> merge(const std::vector<Objection>& objections) {
  std::vector<Finding> findings;
  std::vector<Runs> runs;
  std::map<std::tuple<std::string, std::string, Severity>, std::size_t> known;
  for (const Objection& objection : objections) {
    Finding finding = finding_of(objection, *objection.runs[objection.runs.size() / 2]);
    const auto [entry, is_new] = known.try_emplace(
        {finding.location.key(), finding.explanation.title, finding.severity}, findings.size());
    const std::size_t index = entry->second;
    if (is_new) {
      findings.push_back(std::move(finding));
      runs.emplace_back();
    }
    runs[index].insert(runs[index].end(), objection.runs.begin(), objection.runs.end());
    findings[index].timer_runs += objection.timer_runs;
  }
  for (std::size_t i = 0; i < findings.size(); ++i) {
    findings[i].count = runs[i].size();
    findings[i].times = times_of(runs[i]);
  }
  return findings;
}

TimerSummary judge(const Timer& timer, std::vector<Objection>& objections) {
  Runs runs;
  for (const Run& run : timer.runs) runs.push_back(&run);
  const bool is_verified = std::ranges::all_of(timer.runs, &Run::is_verifiable);
  TimerSummary summary{.kind = timer.kind,
                       .count = runs.size(),
                       .verdict = std::string(is_verified ? verdict_ok : verdict_unverified),
                       .name = timer.name,
                       .start = *timer.start,
                       .stop = *timer.stop,
                       .times = times_of(runs),
                       .reported = distribution_of(known_values(runs, reported_ms)),
                       .gpu_busy = distribution_of(known_values(runs, busy_ms)),
                       .split = mean_split(runs),
                       .first_split = timer.runs.front().split};
  const bool waits =
      2 * std::ranges::count_if(timer.runs,
                                [](const Run& run) { return run.truth.missed.computing > 0; }) <
      std::ssize(runs);
  for (const Run& run : timer.runs) {
    if (run.printed_line != nullptr) summary.printed = *run.printed_line;
  }
  for (const Rule* rule : all_rules()) {
    Objection objection = objection_to(timer, *rule, waits && summary.verdict == verdict_ok);
    if (objection.runs.empty()) continue;
    if (objection.severity > summary.severity) {
      summary.severity = objection.severity;
      summary.verdict = rule->name;
    }
    objections.push_back(std::move(objection));
  }
  return summary;
}

}  // namespace

void add_verdicts(const Evidence& evidence, Report& report) {
  std::vector<Objection> objections;
  for (const Timer& timer : evidence.timers) report.timers.push_back(judge(timer, objections));
  report.findings = merge(objections);
  for (const Rule* rule : all_rules()) {
    if (rule->remarks == nullptr) continue;
    for (Remark& remark : rule->remarks(evidence)) {
      report.findings.push_back({.rule = std::string(rule->name),
                                 .severity = Severity::note,
                                 .count = remark.count,
                                 .explanation = std::move(remark.explanation),
                                 .location = *remark.location});
    }
  }
  for (Finding& finding : report.findings) {
    finding.source = source_at(finding.location);
    if (const auto* line = std::exchange(finding.explanation.printed_line, nullptr))
      finding.printed = *line;
  }
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
}

std::string_view name_of(TimerKind kind) {
  if (kind == TimerKind::host_clock) return "host-clock";
  return kind == TimerKind::cuda_event ? "cuda-event" : "opencl-event";
}

std::string_view name_of(Severity severity) {
  if (severity == Severity::note) return "note";
  return severity == Severity::warning ? "warning" : "error";
}

}  // namespace gputrace
