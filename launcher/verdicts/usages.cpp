#include "launcher/verdicts/usages.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "launcher/rules/judging.h"
#include "launcher/rules/warm_runs.h"
#include "launcher/ties/limits.h"
#include "launcher/verdicts/moved_claims.h"
#include "launcher/verdicts/running_means.h"

namespace gputrace {
namespace {

constexpr std::string_view from_a_misprint =
    "its time is printed with a wrong unit or count, and the rate may be made from that";

/// A number that is labelled as a mean, and is a total that nothing has divided.
bool is_total_called_mean(const Claim& claim) {
  const Series& series = *claim.series;
  const Formula& runs = claim.tie->summary.formula;
  if (claim.is_rate() || claim.is_tied_by_replay() || !series.unit || !series.label.is_per_item ||
      series.label.names_items || claim.tie->scale * series.unit->milliseconds < 0.99)
    return false;
  if (runs.size() > 1)
    return runs.statistic == Statistic::sum && series.label.statistic == Statistic::mean;
  const auto counts = counts_in(*runs.candidate, runs.first);
  return runs.candidate->size() == 1 && counts[2] > 1 && counts[2] == counts[1];
}

/// Why a claim to which no rule objects is not confirmed, or nothing.
std::string doubt_about(const Claim& claim, const Objections& found) {
  for (const RuleResult& result : found.results) {
    if (!result.objection.doubt.empty()) return std::string(result.objection.doubt);
  }
  if (!std::ranges::all_of(found.usage.runs(), &MeasuredRun::is_verifiable))
    return "some calls in its timer were not seen";
  if (!claim.tie->doubt.empty()) return claim.tie->doubt;
  return is_total_called_mean(claim)
             ? "it is labelled as a time for each repeat, and is the time of them all"
             : "";
}

Grounds grounds_of(const Claim& claim, const Objections& found) {
  if (!found.worst) return {.doubt = doubt_about(claim, found)};
  return {found.usage.severity, found.results[*found.worst].rule->name};
}

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> number_for(const Claim& claim, std::optional<double> milliseconds) {
  if (!milliseconds) return std::nullopt;
  return if_finite(claim.is_rate() ? claim.tie->scale / *milliseconds
                                   : claim.tie->scale * *milliseconds);
}

/// The number without gputrace's own cost. Nothing unless that cost is large enough to mention.
std::optional<double> untraced_number(const Claim& claim, double own_cost_ms) {
  constexpr double least_share = 0.05;
  const double untraced_ms =
      claim.tie->summary.milliseconds * claim.tie->summary.divisor - own_cost_ms;
  return untraced_ms > 0 && own_cost_ms >= least_share * untraced_ms
             ? number_for(claim, untraced_ms)
             : std::nullopt;
}

/// Only for such loops has the estimate of gputrace's own cost been shown to be within 15%.
bool is_native_loop_of_kernels(const Usage& usage) {
  constexpr std::size_t least_work = 100;
  return std::ranges::all_of(usage.runs(), [](const MeasuredRun& run) {
    const WorkCount work = run.truth.work;
    return work.all >= least_work && 2 * work.computing >= work.all &&
           !run.stop_stack->site().is_python;
  });
}

double own_cost_ms(const Usage& usage) {
  return time_as_measured(usage).value_or(0) -
         total_if_known(usage, &MeasuredRun::untraced_ms).value_or(0);
}

class UsageJudge {
 public:
  UsageJudge(const Claims& claims, const Measurements& measured, WorkCounter& counter)
      : claims_(claims), measured_(measured), counter_(counter), moved_(measured) {}

  Judgements judge() {
    const std::vector<Claim>& claims = claims_.all;
    found_.is_meant_to_idle.resize(measured_.timers.size());
    found_.outcomes.resize(claims.size());
    for (const Claim& claim : claims) {
      if (claim.tie == nullptr) continue;
      if (claim.tie->mistake > Mistake::none && claim.tie->mistake < Mistake::cut)
        misprinted_.insert(claim.tie->summary.formula.candidate);
      for (const Term& term : terms_of(claim)) parts_[term.tie];
    }
    std::vector<bool> is_judged(claims.size());
    for (const RunningMean& mean : find_running_means(claims)) {
      found_.is_cut_short |= !judge_running_mean(
          mean, claims, [&](std::size_t i) { return judge_claim(claims[i]); },
          [&](const Claim& claim, const Formula& runs) {
            return grounds_of(claim, objections_to(claim, runs));
          },
          found_.outcomes);
      for (const std::size_t row : mean.rows) is_judged[row] = true;
    }
    // A sum or a ratio needs the outcomes of its parts.
    for (const bool are_sums : {false, true}) {
      for (std::size_t i = 0; i < claims.size(); ++i) {
        if (!is_judged[i] && are_sums != terms_of(claims[i]).empty())
          found_.outcomes[i] = are_sums ? judge_terms(claims[i]) : judge_claim(claims[i]);
      }
    }
    for (std::size_t i = 0; i < claims.size(); ++i) take_true_number(claims[i], found_.outcomes[i]);
    for (const Candidate* timer : claims_.timers) judge_unprinted(*timer);
    return std::move(found_);
  }

 private:
  struct Part {
    Outcome outcome;
    std::optional<double> repaired_ms;
    double own_cost_ms = 0;
  };

  static std::span<const Term> terms_of(const Claim& claim) {
    if (claim.tie == nullptr || !claim.tie->summary.terms) return {};
    return *claim.tie->summary.terms;
  }

  [[nodiscard]] Objections objections_to(const Claim& claim, const Formula& runs) const {
    return apply_rules({measured_.runs_of.at(runs.candidate), runs, &claim});
  }

  /// The same, with its count of work checked.
  [[nodiscard]] Objections all_objections_to(const Claim& claim, const Formula& runs) const {
    const std::span<const MeasuredRun> all = measured_.runs_of.at(runs.candidate);
    return apply_rules({.all_runs = all,
                        .formula = runs,
                        .claim = &claim,
                        .work = counter_.check(claim, runs, all)});
  }

  /// Why the tie is too weak to support the verdict on its runs, or empty.
  [[nodiscard]] std::string_view weakness_of(const Claim& claim, const Objections& found) const {
    // A count of work that matches these runs supports the tie, so check a rival's count only if it
    // does not.
    const bool needs_work = found.usage.work.has_zero_inputs || found.is_in_arithmetic();
    const bool has_rival = std::ranges::any_of(claim.tie->rivals, [&](const Formula& rival) {
      return measured_.runs_of.contains(rival.candidate) &&
             (needs_work ? all_objections_to(claim, rival) : objections_to(claim, rival))
                     .usage.severity != found.usage.severity;
    });
    if (has_rival) return "other runs, with another verdict, fit it as well";
    // If the time is misprinted, the rate may be off by a factor such as 1000 or 20 and still have
    // a round count.
    return claim.is_rate() && !found.worst && !found.usage.work.has(CountCheck::Result::right) &&
                   misprinted_.contains(claim.tie->summary.formula.candidate)
               ? from_a_misprint
               : "";
  }

  Outcome judge_claim(const Claim& claim) {
    if (!claim.doubt.empty()) return {{.doubt = std::string(claim.doubt)}};
    if (claim.tie == nullptr)
      return {{.doubt = claim.times_only_the_host
                            ? "it is the time of an interval with no GPU work in it"
                            : "nothing shows which timer it comes from"}};
    if (claim.is_tied_by_replay()) return judge_moved(claim);
    Objections found = all_objections_to(claim, claim.tie->summary.formula);
    Part whole{Outcome{{.doubt = std::string(weakness_of(claim, found))},
                       found.usage.runs().back().timer}};
    if (is_settled_by_replay(claim, found, whole.outcome.doubt)) {
      whole = {judge_moved(claim)};
    } else if (whole.outcome.doubt.empty()) {
      whole = conclude(claim, found);
      Outcome& outcome = whole.outcome;
      outcome.work = found.usage.work;
      outcome.corrected = number_for(claim, whole.repaired_ms);
      const std::optional<double> untraced = untraced_number(claim, whole.own_cost_ms);
      outcome.is_slowed = untraced && outcome.severity < Severity::error;
      if (outcome.is_slowed && is_native_loop_of_kernels(found.usage)) outcome.untraced = untraced;
      if (found.usage.label().means_launch_time && !claim.is_rate())
        outcome.gpu_ms = busy_ms_of(found.usage);
      if (repeats_an_earlier_row(claim) && outcome.doubt.empty())
        outcome.doubt = "it repeats the row before, and the timer has other runs";
      record_as_printed(found);
    }
    if (const auto part = parts_.find(claim.tie); part != parts_.end()) part->second = whole;
    return whole.outcome;
  }

  /// Whether to judge by the replay instead of the formula: either the formula could not identify
  /// the runs, or the replay shows that it chose the wrong ones.
  static bool is_settled_by_replay(const Claim& claim, const Objections& found,
                                   std::string_view weakness) {
    constexpr double far = 0.7;
    const Replayed* const move = claim.replayed;
    if (move == nullptr || !move->doubt.empty() || move->timers.empty() ||
        claim.tie->mistake != Mistake::none || found.is_in_arithmetic() ||
        weakness == from_a_misprint)
      return false;
    if (!weakness.empty()) return true;
    if (!found.worst) return move->corrected && move->by_faults >= far;
    const std::optional<double> repaired_ms = repaired_ms_of(found.results[*found.worst]);
    const std::optional<double> measured_ms = time_as_measured(found.usage);
    return move->by_faults == 0 && move->has_true_lengths && repaired_ms && measured_ms &&
           std::abs(std::log(*repaired_ms / *measured_ms)) >= far;
  }

  /// Rows of a series that the same faults moved in the same way share one verdict, which is based
  /// on all the runs.
  Outcome judge_moved(const Claim& claim) {
    const Replayed& move = *claim.replayed;
    if (move.by_faults < limits::move_for_an_error) {
      Outcome outcome = judge_runs_behind(claim);
      const Formula& runs = claim.tie->summary.formula;
      // A rate can be compared with the hardware's peak even without a formula.
      if (claim.is_tied_by_replay() && claim.is_rate() && move.timers.size() == 1)
        outcome.work = counter_.check(claim, runs, measured_.runs_of.at(runs.candidate));
      return outcome;
    }
    const auto [known, is_new] = moved_alike_.try_emplace(
        {claim.series, move.timers, claim.position == 0, move.direction > 0,
         move.by_faults < limits::move_for_a_warning, move.doubt});
    if (is_new) known->second = judge_runs_behind(claim);
    return known->second;
  }

  Outcome judge_runs_behind(const Claim& claim) {
    const Replayed& move = *claim.replayed;
    Objections found = moved_.objections_to(claim);
    Outcome outcome = conclude(claim, found).outcome;
    outcome.is_by_replay = true;
    if (move.by_faults >= limits::move_for_an_error && !move.doubt.empty()) {
      suspects_.insert(found.usage.formula.candidate);
      return {{.doubt = std::string(move.doubt)}, outcome.timer};
    }
    if (move.by_faults >= limits::move_for_an_error && (move.has_true_lengths || !move.needs_all) &&
        !moved_.has_faults(move))
      return {{.doubt = "it moved in a replay, by a fault that none of its timers shows"},
              outcome.timer};
    // Treat the runs that the number does not depend on as dropped by the program, like warm-ups.
    for (const Candidate* timer : move.timers) {
      if ((move.needs_all || !found.worst) && !claims_.replays.has_unexplained_move)
        printed_[timer].resize(timer->size());
    }
    if (!found.results.empty()) record_as_printed(found);
    return outcome;
  }

  /// Takes the corrected number from the replay, unless the fault is in the program's arithmetic,
  /// which true lengths cannot fix.
  static void take_true_number(const Claim& claim, Outcome& outcome) {
    const Replayed* const move = claim.replayed;
    if (move == nullptr || !move->corrected || move->by_faults < limits::move_for_an_error ||
        outcome.rule.empty() || outcome.is_in_arithmetic)
      return;
    outcome.corrected = move->corrected;
    outcome.was_printed = true;
  }

  /// Whether the row fits the same runs as the row before. A "best so far" column often repeats a
  /// value, and that row then stands for more runs than it fits.
  bool repeats_an_earlier_row(const Claim& claim) {
    const Formula& runs = claim.tie->summary.formula;
    if (claim.series->size() < 2 || claim.series->label.statistic == Statistic::quantile)
      return false;
    return std::exchange(last_runs_[claim.series], runs) == runs &&
           claim.tie->basis != Basis::value &&
           (runs.last < runs.candidate->size() || runs.statistic == Statistic::quantile);
  }

  static Part conclude(const Claim& claim, const Objections& found) {
    const RuleResult* const worst = found.worst ? &found.results[*found.worst] : nullptr;
    const MeasuredRun& last =
        worst != nullptr ? *worst->objection.runs.back() : found.usage.runs().back();
    Outcome outcome{grounds_of(claim, found), last.timer, true};
    outcome.is_in_arithmetic = found.is_in_arithmetic() || claim.tie->mistake != Mistake::none;
    return {outcome, worst != nullptr ? repaired_ms_of(*worst) : std::nullopt,
            own_cost_ms(found.usage)};
  }

  /// The combined result of judging the terms of a sum or a ratio.
  struct Terms {
    Outcome worst;
    /// For each, its time after the fix, or NaN if that is unknown.
    std::vector<double> repaired_ms;
    double own_cost_ms = 0;
    std::vector<Objections> unprinted;
  };

  /// Judges each term. A term that times only CPU work has no fault that gputrace could see.
  Terms judge_each_term(const Claim& claim) {
    Terms all;
    for (const auto& [time, tie] : terms_of(claim)) {
      Part part;
      if (tie != nullptr) {
        part = parts_.at(tie);
      } else if (measured_.runs_of.contains(time.formula.candidate)) {
        part = conclude(claim, all.unprinted.emplace_back(objections_to(claim, time.formula)));
      }
      all.own_cost_ms += part.own_cost_ms / time.divisor;
      if (part.outcome.timer && verdict_on(part.outcome) >= verdict_on(all.worst))
        all.worst = part.outcome;
      all.repaired_ms.push_back(part.outcome.rule.empty()
                                    ? time.milliseconds
                                    : part.repaired_ms.value_or(NAN) / time.divisor);
    }
    return all;
  }

  /// A ratio gets the verdict of its worse side. A sum gets that of its worst part, unless the
  /// parts' errors cancel or are small compared with the sum.
  Outcome judge_terms(const Claim& claim) {
    const Tie& tie = *claim.tie;
    auto [worst, repaired_ms, own_ms, unprinted] = judge_each_term(claim);
    const double sum_ms = std::reduce(repaired_ms.begin(), repaired_ms.end());
    const bool errors_vanish = !tie.ratio && !worst.rule.empty() &&
                               std::abs(sum_ms - tie.summary.milliseconds) <= 0.1 * sum_ms;
    for (Objections& found : unprinted) {
      if (errors_vanish) found.results.clear();
      record_as_printed(found);
    }
    Outcome outcome{errors_vanish ? Grounds{} : Grounds(worst), worst.timer, worst.is_proved};
    outcome.is_in_arithmetic = worst.is_in_arithmetic;
    if (outcome.doubt.empty()) outcome.doubt = tie.doubt;
    if (!outcome.timer && outcome.doubt.empty()) outcome.doubt = "one of its times is unchecked";
    if (!outcome.rule.empty()) {
      outcome.corrected = tie.ratio ? if_finite(tie.ratio->number_for(
                                          tie.ratio->quotient_of(repaired_ms[0], repaired_ms[1])))
                                    : number_for(claim, sum_ms);
    }
    outcome.is_slowed =
        !tie.ratio && outcome.severity < Severity::error && untraced_number(claim, own_ms);
    if (outcome.is_proved) judge_combining(claim, outcome);
    return outcome;
  }

  /// Terms that are right can still make a wrong sum, or an unfair ratio.
  void judge_combining(const Claim& claim, Outcome& outcome) {
    std::vector<std::span<const MeasuredRun>> terms;
    for (const Term& term : terms_of(claim)) {
      const Formula& runs = term.summary.formula;
      const auto all = measured_.runs_of.find(runs.candidate);
      if (all == measured_.runs_of.end() || term.summary.terms ||
          (!claim.tie->ratio && runs.statistic > Statistic::sum))
        return;
      terms.push_back(std::span(all->second).subspan(runs.first, runs.size()));
    }
    const Formula& last = claim.tie->summary.formula;
    Usage usage{measured_.runs_of.at(last.candidate), last, &claim};
    if (claim.tie->ratio) {
      outcome.work.audit = usage.work.audit = counter_.audit(claim, {terms[0], terms[1]});
    } else {
      for (const MeasuredRun& run : terms | std::views::join) usage.summed.push_back(&run);
    }
    if (!outcome.rule.empty()) return;
    const Objections found = apply_rules(usage);
    if (!found.worst || !found.is_in_arithmetic()) return;
    const Part whole = conclude(claim, found);
    outcome = whole.outcome;
    outcome.work = usage.work;
    outcome.corrected =
        usage.work.audit
            ? usage.work.audit->fair
            : number_for(claim, claim.tie->summary.milliseconds * whole.repaired_ms.value_or(NAN) /
                                    time_as_measured(usage).value_or(NAN));
    found_.results.push_back(found.results[*found.worst]);
  }

  [[nodiscard]] std::pair<const void*, int> stop_line_of(const MeasuredRun& run) const {
    const Location& stop = *measured_.timers[run.timer].stop;
    return {stop.file.id(), stop.line};
  }

  void record_as_printed(Objections& found) {
    const Usage& usage = found.usage;
    const Candidate& candidate = *usage.formula.candidate;
    std::vector<bool>& printed = printed_[&candidate.whole()];
    printed.resize(candidate.whole().size());
    for (std::uint32_t i = usage.formula.first; i < usage.formula.last; ++i)
      printed[candidate.position_in_whole(i)] = true;
    printed_lines_.insert(stop_line_of(usage.runs().back()));
    const Label& label = usage.label();
    if (label.means_set_up || label.means_allocation || label.means_launch_time ||
        label.is_end_to_end || is_whole_run_total(usage))
      found_.is_meant_to_idle[usage.runs().back().timer] = true;
    std::ranges::move(found.results, std::back_inserter(found_.results));
  }

  void judge_unprinted(const Candidate& timer) {
    if (claims_.replays.possible_timers.contains(&timer) && !suspects_.contains(&timer)) return;
    const auto own = printed_.find(&timer);
    const bool is_dropped = own != printed_.end();
    const auto is_printed = [&](std::uint32_t run) { return is_dropped && own->second[run]; };
    for (std::uint32_t first = 0; first < timer.size(); ++first) {
      std::uint32_t last = first;
      while (last < timer.size() && !is_printed(last)) ++last;
      if (last == first) continue;
      const std::span<const MeasuredRun> runs = measured_.runs_of.at(&timer);
      const auto line = stop_line_of(runs[first]);
      Objections found =
          apply_rules({.all_runs = runs,
                       .formula = {&timer, first, last},
                       .is_dropped = is_dropped,
                       .is_used = claims_.used.contains(&timer),
                       .is_printed_elsewhere = line.second > 0 && printed_lines_.contains(line)});
      std::ranges::move(found.results, std::back_inserter(found_.results));
      first = last;
    }
  }

  const Claims& claims_;
  const Measurements& measured_;
  WorkCounter& counter_;
  MovedClaims moved_;
  std::map<
      std::tuple<const Series*, std::vector<const Candidate*>, bool, bool, bool, std::string_view>,
      Outcome>
      moved_alike_;
  Judgements found_;
  std::unordered_map<const Candidate*, std::vector<bool>> printed_;
  /// The files and lines at which the timers of printed runs stop.
  std::set<std::pair<const void*, int>> printed_lines_;
  std::unordered_map<const Series*, Formula> last_runs_;
  /// The timers whose time is printed with a wrong unit or count.
  std::set<const Candidate*> misprinted_;
  /// The timers that may have moved a number in a replay. Only a run with real waits can confirm
  /// that.
  std::set<const Candidate*> suspects_;
  /// The ties that sums are made of. Those of CPU work have no timer.
  std::unordered_map<const Tie*, Part> parts_;
};

}  // namespace

Judgements judge_usages(const Claims& claims, const Measurements& measured, WorkCounter& counter) {
  return UsageJudge(claims, measured, counter).judge();
}

}  // namespace gputrace
