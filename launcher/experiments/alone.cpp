// The program runs with no hooks and no CUPTI. That shows what tracing did to each number, and
// whether a timer was right only by luck.

#include <algorithm>
#include <map>

#include "launcher/experiments/experiment.h"
#include "launcher/verdicts/verdict.h"
#include "launcher/verdicts/wait_places.h"

namespace gputrace::alone {
namespace {

/// An untraced run may print as little as this share of the traced run's GPU time, since clock
/// rates and other load vary. Less is allowed if the timer waits, since only a change of work can
/// explain it then.
constexpr double least_share_unwaited = 0.75;
constexpr double least_share_waited = 0.1;

/// The part of a timer's time for which the GPU was busy, in the median over its runs.
double busy_share_of(const Timer& timer) {
  const auto share = [](const MeasuredRun* run) {
    return run->truth.busy_ms && run->reported_ms > 0
               ? std::optional(std::min(1.0, *run->truth.busy_ms / *run->reported_ms))
               : std::nullopt;
  };
  return median(known_values(timer.runs, share)).value_or(0);
}

/// The finding that the timer lacks a wait, added if it is new. Null if the timer waits.
Finding* finding_for(std::size_t timer, JudgedRun& run) {
  std::vector<Finding>& findings = run.report.findings;
  const auto own = std::ranges::find_if(findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && finding.runs.empty() &&
           finding.timers == std::vector{timer};
  });
  if (own != findings.end()) return &*own;
  std::optional<Finding> finding =
      finding_for_missing_wait(run.facts.timers[timer], run.evidence.sources);
  if (!finding) return nullptr;
  finding->timers = {timer};
  run.report.timers[timer].severity = Severity::error;
  run.report.timers[timer].verdict = finding->rule;
  return &findings.emplace_back(std::move(*finding));
}

std::optional<Setup> plan(const JudgedRun& run, const ExperimentOptions& /*options*/) {
  const Replays& replays = run.claims->replays;
  const bool has_numbers = !run.report.claims.empty() || replays.has_far_move ||
                           (replays.has_untested_numbers && !run.report.timers.empty());
  return has_numbers ? std::optional(Setup{}) : std::nullopt;
}

/// A ratio or a sum is as wrong as its worst part. `rules` maps each refuted timer to its rule.
void refute_combinations(std::span<JudgedClaim> claims,
                         const std::map<std::size_t, std::string>& rules) {
  for (JudgedClaim& claim : claims) {
    if (claim.verdict != ClaimVerdict::confirmed || claim.terms.size() < 2) continue;
    for (const std::size_t timer : claim.timers) {
      if (const auto rule = rules.find(timer); rule != rules.end())
        give_verdict(claim, {Severity::error, rule->second});
    }
  }
}

/// Checks whether the program, without tracing, prints less time than its kernels took.
void conclude(JudgedRun& run) {
  std::map<std::size_t, double> busy_shares;
  std::map<std::size_t, std::string> rules;
  for (JudgedClaim& claim : run.report.claims) {
    claim.alone =
        median(run.claims->replays.numbers.values_in(Rerun::Kind::alone, run.text_of(claim)));
    const Claim& traced = run.claims->all[claim.position];
    // A number tied only by a replay may be a spread or a difference, and so far from any GPU time.
    if (claim.verdict != ClaimVerdict::confirmed || !claim.timer || !claim.alone ||
        traced.series->label.may_mean_launch_time ||
        (traced.is_tied_by_replay() && !traced.replayed->is_proportional))
      continue;
    const auto [busy, is_new] = busy_shares.try_emplace(*claim.timer);
    if (is_new) busy->second = busy_share_of(run.facts.timers[*claim.timer]);
    const double share_of_traced = claim.is_rate
                                       ? claim.value / *claim.alone
                                       : (*claim.alone + traced.reading().quantum) / claim.value;
    const double share_of_gpu_time = share_of_traced / busy->second;
    if (!(share_of_gpu_time < least_share_unwaited)) continue;
    if (Finding* const finding = finding_for(*claim.timer, run)) {
      give_verdict(claim, {Severity::error, finding->rule});
      rules[*claim.timer] = finding->rule;
      if (!finding->claim) {
        finding->claim = claim.position;
        finding->printed = claim.line;
      }
    } else if (share_of_gpu_time < least_share_waited) {
      give_verdict(
          claim,
          {.doubt = "alone, the program printed far less time than its kernels took when traced"});
    }
  }
  refute_combinations(run.report.claims, rules);
}

}  // namespace

extern const Experiment experiment{Rerun::Kind::alone, "alone", "alone", plan, conclude};

}  // namespace gputrace::alone
