#include "launcher/verdicts/experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "launcher/reruns/ratios.h"
#include "launcher/reruns/shift.h"
#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "launcher/verdicts/cold_cache.h"
#include "launcher/verdicts/rerun_numbers.h"
#include "launcher/verdicts/verdict.h"
#include "launcher/verdicts/wait_places.h"

namespace gputrace {
namespace {

/// A wait takes away the overlap of host and GPU, which can at most double a time that was right.
constexpr double most_from_lost_overlap = 2;
/// A run alone may print this share of the traced run's GPU time, as clocks and neighbours vary.
/// Less is allowed if the timer waits, since only a change of work can explain it then.
constexpr double least_share_unwaited = 0.5;
constexpr double least_share_waited = 0.1;
constexpr std::string_view cannot_tell =
    "the runs cannot tell whether the added waits move it; try --repeat 5";

double factor_between(double a, double b) { return std::max(std::abs(a / b), std::abs(b / a)); }

bool is_in(const std::set<std::uint64_t>& fingerprints, const Finding& finding) {
  return std::ranges::any_of(finding.waits, [&](const WaitPlace& place) {
    return fingerprints.contains(place.fingerprint);
  });
}

/// Changes the claims and the findings by what the runs with waits printed.
class WaitJudge {
 public:
  WaitJudge(const Facts& facts, const Sources& sources, const RerunNumbers& found,
            Experiment& experiment, Report& report)
      : facts_(facts),
        sources_(sources),
        found_(found),
        experiment_(experiment),
        report_(report),
        waits_(facts.timelines, found.with_waits.ever_done),
        is_tied_(facts.timers.size()) {
    for (const JudgedClaim& claim : report.claims) {
      if (claim.timer && claim.verdict > ClaimVerdict::unchecked) is_tied_[*claim.timer] = true;
    }
    for (const Finding& finding : report.findings)
      waits_at_a_start_ |=
          std::ranges::count(finding.waits, WaitPlace::Call::start, &WaitPlace::call) > 0;
  }

  /// `index` is the claim's among the wanted numbers.
  void judge(JudgedClaim& claim, Number traced, std::size_t index) {
    const std::vector<Number>& alone = found_.alone.numbers[index];
    const std::vector<Number>& with_waits = found_.with_waits.numbers[index];
    claim.alone = median(values_of(alone));
    claim.rerun = median(values_of(with_waits));
    const bool lacks_waits = found_.with_waits.tried > 0 && with_waits.empty();
    if (lacks_waits || (found_.alone.tried > 0 && alone.empty()))
      return leave_unpaired(claim, lacks_waits ? "with waits" : "alone");
    if (claim.verdict == ClaimVerdict::confirmed && test_run_alone(claim, traced)) return;
    if (alone.empty() || with_waits.empty()) return;
    const Shift shift = shift_of(traced, alone, with_waits);
    const bool is_explained =
        claim.verdict == ClaimVerdict::refuted ||
        (claim.verdict == ClaimVerdict::confirmed && claim.timer && holds_a_wait(*claim.timer));
    if (shift.is_large && !is_explained) experiment_.has_new_suspicion = true;
    if (is_cured_by_a_wait(claim.rule)) {
      test_finding(claim, shift);
    } else if (claim.verdict < ClaimVerdict::doubtful) {
      test_number(claim, shift);
    }
  }

 private:
  /// Alone, the program may print less than its kernels took. Returns whether that settles it.
  bool test_run_alone(JudgedClaim& claim, Number traced) {
    if (!claim.timer || !claim.alone ||
        facts_.claims[claim.position].series->label.may_mean_launch_time)
      return false;
    const std::size_t timer = *claim.timer;
    const double alone = *claim.alone + (claim.is_rate ? 0 : traced.quantum);
    const double share_of_traced = claim.is_rate ? traced.value / alone : alone / traced.value;
    const double share_of_gpu_time = share_of_traced / busy_share_of(timer);
    if (!(share_of_gpu_time < least_share_unwaited)) return false;
    auto own = std::ranges::find_if(report_.findings, [&](const Finding& finding) {
      return finding.severity == Severity::error && finding.runs.empty() &&
             finding.timers == std::vector{timer};
    });
    if (own == report_.findings.end()) {
      if (auto finding = finding_for_luck(facts_.timers[timer], sources_)) {
        finding->timers = {timer};
        own = report_.findings.insert(own, std::move(*finding));
      }
    }
    if (own != report_.findings.end()) {
      if (!is_in(found_.with_waits.ever_done, *own)) claim.rerun.reset();
      refute(claim, *own);
      return true;
    }
    if (share_of_gpu_time >= least_share_waited) return false;
    uncheck(claim, "alone, the program printed far less time than its kernels took when traced");
    return true;
  }

  /// The part of a timer's time for which the GPU was busy, in the median over its runs.
  double busy_share_of(std::size_t timer) {
    const auto [known, is_new] = busy_shares_.try_emplace(timer);
    if (is_new) {
      const auto share = [](const MeasuredRun* run) {
        return run->truth.busy_ms && run->reported_ms > 0
                   ? std::optional(std::min(1.0, *run->truth.busy_ms / *run->reported_ms))
                   : std::nullopt;
      };
      known->second = median(known_values(facts_.timers[timer].runs, share)).value_or(0);
    }
    return known->second;
  }

  /// A fault that no wait cures was never on trial.
  static void leave_unpaired(JudgedClaim& claim, std::string_view run) {
    if (claim.verdict > ClaimVerdict::unchecked && !is_cured_by_a_wait(claim.rule)) return;
    uncheck(claim, fmt::format("the run {} printed no number that surely matches it", run));
  }

  static void uncheck(JudgedClaim& claim, std::string reason) {
    give_verdict(claim, {.doubt = std::move(reason)});
    claim.corrected.reset();
  }

  /// The finding on the claim's own timer, if its wait was made each time.
  Finding* own_finding(const JudgedClaim& claim) {
    const auto found = std::ranges::find_if(report_.findings, [&](const Finding& finding) {
      return claim.timer && std::ranges::count(finding.timers, *claim.timer) > 0 &&
             (claim.rule.empty() || claim.rule == finding.rule) &&
             is_in(found_.with_waits.always_done, finding);
    });
    return found != report_.findings.end() ? &*found : nullptr;
  }

  /// For a claim that the traced run blames on a missing wait.
  void test_finding(JudgedClaim& claim, const Shift& shift) {
    Finding* const finding = own_finding(claim);
    if (finding == nullptr) {
      claim.rerun.reset();
      return;
    }
    const double rerun = claim.rerun.value_or(NAN);
    const double expected = claim.corrected.value_or(NAN);
    if (shift.kind == Shift::Kind::beyond_noise) return refute(claim, *finding);
    if (shift.kind == Shift::Kind::none && factor_between(expected, rerun) >= 1.5)
      return uncheck(claim,
                     "it did not move when its timer got a wait, so it may come from another");
    if (claim.verdict == ClaimVerdict::refuted && shift.kind == Shift::Kind::unclear &&
        factor_between(expected, rerun) <= 1.25)
      return refute(claim, *finding);
    if (shift.kind == Shift::Kind::unclear) claim.remark = cannot_tell;
  }

  /// For a claim that the traced run has confirmed, or could not check.
  void test_number(JudgedClaim& claim, const Shift& shift) {
    const bool is_confirmed = claim.verdict == ClaimVerdict::confirmed;
    if (shift.kind != Shift::Kind::beyond_noise) {
      if (shift.kind == Shift::Kind::unclear && !is_confirmed) claim.remark = cannot_tell;
      return;
    }
    if (Finding* const own = is_confirmed ? nullptr : own_finding(claim))
      return refute(claim, *own);
    if (claim.timer && holds_a_wait(*claim.timer)) {
      claim.remark = "it moved because a wait for another timer lies within its own";
      return;
    }
    const bool is_slower = claim.is_rate == (shift.factor < 1);
    const bool is_large = shift.size() > most_from_lost_overlap;
    Finding* const unprinted = claim.timer ? nullptr : first_finding(false);
    // Only a wait before a start can make a timer's time shorter.
    const bool fits_a_wait =
        is_slower || (waits_at_a_start_ && !is_confirmed) || claim.position >= facts_.claims.size();
    if (!fits_a_wait || (unprinted == nullptr && !is_large)) {
      claim.remark = "it moved, as a right number may when waits change what overlaps";
    } else if (Finding* const cause = unprinted != nullptr ? unprinted : any_finding()) {
      claim.timer = cause->timers.empty() ? std::nullopt : std::optional(cause->timers.front());
      refute(claim, *cause);
    }
  }

  bool holds_a_wait(std::size_t timer) {
    const auto [known, is_new] = holds_a_wait_.try_emplace(timer);
    if (is_new) known->second = waits_.fall_within(facts_.timers[timer]);
    return known->second;
  }

  /// Among those whose waits were made. `may_be_tied` admits one that has a claim already.
  Finding* first_finding(bool may_be_tied) {
    const auto found = std::ranges::find_if(report_.findings, [&](const Finding& finding) {
      return is_in(found_.with_waits.ever_done, finding) && !finding.timers.empty() &&
             (may_be_tied || !is_tied_[finding.timers.front()]);
    });
    return found != report_.findings.end() ? &*found : nullptr;
  }

  Finding* any_finding() {
    if (Finding* const tied = first_finding(true)) return tied;
    std::vector<Finding>& suspects = experiment_.suspects;
    const auto found = std::ranges::find_if(
        suspects, [&](const Finding& one) { return is_in(found_.with_waits.ever_done, one); });
    return found != suspects.end() ? &*found : nullptr;
  }

  void refute(JudgedClaim& claim, Finding& finding) {
    give_verdict(claim, {Severity::error, finding.rule});
    if (!claim.basis) {
      claim.basis = Basis::replay;
      claim.formula = "moves with a wait at " + finding.location.label();
    }
    claim.corrected = claim.rerun;
    finding.severity = Severity::error;
    if (finding.claim.value_or(claim.position) == claim.position || finding.corrected.empty()) {
      finding.claim = claim.position;
      finding.printed = claim.line;
      finding.corrected = corrected_text(claim);
    }
    for (const std::size_t index : finding.timers) {
      TimerSummary& timer = report_.timers[index];
      if (std::exchange(timer.severity, Severity::error) != Severity::error)
        timer.verdict = finding.rule;
    }
  }

  const Facts& facts_;
  const Sources& sources_;
  const RerunNumbers& found_;
  Experiment& experiment_;
  Report& report_;
  Passages waits_;
  /// For each timer, whether the traced run has blamed a claim on it.
  std::vector<bool> is_tied_;
  std::map<std::size_t, bool> holds_a_wait_;
  std::map<std::size_t, double> busy_shares_;
  bool waits_at_a_start_ = false;
};

JudgedClaim claim_of(const Ratio& ratio, std::size_t position) {
  const std::string line(trimmed(ratio.line));
  return {.text = std::string(ratio.text),
          .value = ratio.value,
          .is_rate = true,
          .line = line,
          .quote = line,
          .source = ratio.stream->name,
          .series = position,
          .position = position};
}

/// Fills in what is to be tried, and returns the places' names.
std::map<std::uint64_t, std::string> plan(const Evidence& evidence,
                                          const std::deque<Discovery>& processes,
                                          const Facts& facts, Experiment& experiment,
                                          Report& report) {
  // A slight fault, or a guess, is worth a wait only if some number needs explaining.
  if (report.claim_counts[ClaimVerdict::unchecked] > 0 || report.claims.empty()) {
    experiment.suspects = find_suspects(processes, facts.timers, evidence.sources);
  } else {
    for (Finding& finding : report.findings) {
      if (finding.severity == Severity::note) finding.waits.clear();
    }
  }
  std::map<std::uint64_t, std::string> labels;
  for (std::size_t i = 0; i < facts.timers.size(); ++i) {
    if (!facts.is_printed[i]) continue;
    for (const std::uint64_t start : starts_of(facts.timers[i])) {
      experiment.timer_starts.insert(start);
      labels[start] = facts.timers[i].start->label();
    }
  }
  for (const auto* findings : {&experiment.suspects, &report.findings}) {
    for (const Finding& finding : *findings) {
      for (const WaitPlace& place : finding.waits)
        labels[place.fingerprint] = place.frames.back().label();
    }
  }
  return labels;
}

Number number_of(const WantedNumber& wanted) {
  const std::vector<Number> readings = readings_of_token(wanted.text);
  return {wanted.value, readings.empty() ? 0 : readings.front().quantum};
}

}  // namespace

void judge_by_experiment(const Evidence& evidence, const std::deque<Discovery>& processes,
                         const Facts& facts, Report& report) {
  Experiment& experiment = report.experiment.emplace();
  const std::map<std::uint64_t, std::string> labels =
      plan(evidence, processes, facts, experiment, report);
  const bool has_waits =
      std::ranges::count(evidence.reruns, Rerun::Kind::with_waits, &Rerun::kind) > 0;
  std::vector<WantedNumber> wanted;
  std::set<const char*> claimed;
  for (const Claim& claim : facts.claims)
    claimed.insert(claim.series->text_of(claim.position).data());
  for (const JudgedClaim& claim : report.claims) {
    const Claim& source = facts.claims[claim.position];
    wanted.push_back({source.series->text_of(source.position), claim.value});
  }
  const std::size_t claim_count = wanted.size();
  std::vector<Ratio> ratios = has_waits ? find_ratios(evidence.output) : std::vector<Ratio>();
  std::erase_if(ratios, [&](const Ratio& ratio) { return claimed.contains(ratio.text.data()); });
  for (const Ratio& ratio : ratios) wanted.push_back({ratio.text, ratio.value});

  const RerunNumbers found = gather_rerun_numbers(evidence, wanted, claim_count, labels);
  std::ranges::copy(found.gaps, std::back_inserter(report.gaps));

  experiment.runs_alone = found.alone.runs;
  experiment.runs_with_waits = found.with_waits.runs;
  experiment.runs_with_cold_cache = found.cold_cache.runs;

  for (const JudgedClaim& claim : report.claims) --report.claim_counts[claim.verdict];
  WaitJudge judge(facts, evidence.sources, found, experiment, report);
  for (std::size_t i = 0; i < claim_count; ++i)
    judge.judge(report.claims[i], number_of(wanted[i]), i);
  // A number without a unit is a claim only once a wait has moved it.
  for (std::size_t i = claim_count; i < wanted.size(); ++i) {
    JudgedClaim claim = claim_of(ratios[i - claim_count], facts.claims.size() + i);
    judge.judge(claim, number_of(wanted[i]), i);
    claim.is_rate = claim.rerun < claim.alone;
    if (claim.verdict == ClaimVerdict::refuted) report.claims.push_back(std::move(claim));
  }
  for (const Finding& suspect : experiment.suspects) {
    if (suspect.severity == Severity::error) report.findings.push_back(suspect);
  }
  std::erase_if(experiment.suspects,
                [](const Finding& one) { return one.severity == Severity::error; });
  std::erase_if(report.findings, [&](const Finding& finding) {
    return finding.rule == "printed-value-unexplained" &&
           std::ranges::any_of(report.claims, [&](const JudgedClaim& claim) {
             return claim.line == finding.printed && claim.verdict == ClaimVerdict::refuted;
           });
  });
  judge_cold_cache(facts, found.cold_cache, evidence.sources, report);
  for (const JudgedClaim& claim : report.claims) ++report.claim_counts[claim.verdict];
}

}  // namespace gputrace
