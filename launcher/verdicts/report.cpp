#include "launcher/verdicts/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "launcher/support/text.h"

namespace gputrace {
namespace {

template <class Summary>
void sort_by_total(std::vector<Summary>& summaries, const auto& total_of) {
  std::vector<std::pair<double, Summary>> totals;
  totals.reserve(summaries.size());
  for (Summary& summary : summaries) {
    const double total = std::invoke(total_of, summary);
    totals.emplace_back(-total, std::move(summary));
  }
  std::ranges::sort(totals, {},
                    [](const auto& entry) { return std::tie(entry.first, entry.second.name); });
  for (std::size_t i = 0; i < totals.size(); ++i) summaries[i] = std::move(totals[i].second);
}

}  // namespace

void CallTimes::add(const Activity& activity) {
  if (!activity.is_estimated) return lengths.push_back(activity.end - activity.start);
  ++unsampled;
  unsampled_length += activity.end - activity.start;
}

void CallTimes::add(const CallTimes& other) {
  lengths.insert(lengths.end(), other.lengths.begin(), other.lengths.end());
  unsampled += other.unsampled;
  unsampled_length += other.unsampled_length;
}

std::optional<double> JudgedClaim::gpu_ms() const {
  if (is_ratio || terms.empty()) return std::nullopt;
  double sum = 0;
  for (const ClaimTerm& term : terms) {
    if (!term.gpu_ms) return std::nullopt;
    sum += *term.gpu_ms;
  }
  return sum;
}

void sort_report(Report& report) {
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
  sort_by_total(report.kernels, &WorkSummary::total_ms);
  sort_by_total(report.copies, &WorkSummary::total_ms);
  sort_by_total(report.ranges, [](const RangeSummary& range) {
    return std::accumulate(range.busy.begin(), range.busy.end(), 0.0);
  });
}

std::string_view name_of(TimerKind kind) {
  if (kind == TimerKind::host_clock) return "host-clock";
  return kind == TimerKind::cuda_event ? "cuda-event" : "opencl-event";
}

std::string_view name_of(Severity severity) {
  if (severity == Severity::note) return "note";
  return severity == Severity::warning ? "warning" : "error";
}

std::string_view name_of(ClaimVerdict verdict) {
  constexpr std::array names{"confirmed", "unchecked", "doubtful", "refuted"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Basis basis) {
  constexpr std::array names{"value", "digits", "harness", "failed-read", "replay"};
  return names.at(static_cast<std::size_t>(basis));
}

std::string_view kind_of(const JudgedClaim& claim) {
  if (claim.is_ratio) return "ratio";
  if (claim.is_other) return "other";
  return claim.is_rate ? "rate" : "duration";
}

std::string corrected_text(const JudgedClaim& claim) {
  if (!claim.corrected) return {};
  const std::string number =
      rounded(*claim.corrected) + (claim.unit.empty() ? "" : " ") + claim.unit;
  return claim.corrected_by.empty()
             ? "about " + number
             : fmt::format("{}, which the program printed {}", number, claim.corrected_by);
}

std::string verdict_text(const JudgedClaim& claim) {
  const std::string_view verdict = name_of(claim.verdict);
  const double ratio = claim.value / claim.corrected.value_or(NAN);
  if (claim.corrected_by.empty() || claim.verdict != ClaimVerdict::refuted ||
      !std::isfinite(ratio) || ratio <= 0)
    return std::string(verdict);
  const double factor = std::max(ratio, 1 / ratio);
  const std::string size = factor < 2 ? percent(std::abs(ratio - 1), 1)
                                      : fmt::format("{:.{}f} times", factor, factor < 10 ? 1 : 0);
  return fmt::format("{}: {} too {}", verdict, size, ratio > 1 ? "high" : "low");
}

bool is_cured_by_a_wait(std::string_view rule) {
  return rule == "host-timer-no-sync" || rule == "host-timer-inherits-work" ||
         rule == "event-not-ready" || rule == "event-not-synchronized";
}

std::string label_of(const TimerSummary& timer) {
  const bool is_range = timer.start.line > 0 && timer.start.file == timer.stop.file &&
                        timer.start.line < timer.stop.line;
  return is_range ? fmt::format("{}-{}", timer.start.label(), timer.stop.line) : timer.stop.label();
}

std::string key_of(const Finding& finding) {
  return fmt::format("{}\n{}\n{}", finding.location.key(), finding.explanation.title,
                     name_of(finding.severity));
}

}  // namespace gputrace
