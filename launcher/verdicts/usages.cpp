#include "launcher/verdicts/usages.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "launcher/rules/judging.h"
#include "launcher/rules/warm_runs.h"

namespace gputrace {
namespace {

using Basis = Tie::Basis;

/// The objections to one usage, in the order of the rules.
struct Hearing {
  Usage usage;
  std::vector<Charge> charges;
  /// The first of the most severe, unless all are notes.
  std::optional<std::size_t> worst;
};

Hearing apply_rules(Usage usage) {
  Hearing hearing{usage};
  for (const Rule* rule : all_rules()) {
    Objection objection = rule->judge != nullptr ? rule->judge(usage) : Objection{};
    if (objection.runs.empty() || (usage.is_dropped && objection.severity == Severity::note))
      continue;
    hearing.charges.push_back({rule, usage, std::move(objection)});
    if (hearing.charges.back().objection.severity <= usage.severity) continue;
    usage.severity = hearing.charges.back().objection.severity;
    hearing.worst = hearing.charges.size() - 1;
  }
  hearing.usage = usage;
  return hearing;
}

/// A number that is labelled as a mean, and is a total that nothing has divided.
bool is_total_called_mean(const Claim& claim) {
  const Series& series = *claim.series;
  const Formula& runs = claim.tie->summary.formula;
  if (series.kind == Meaning::Kind::rate || !series.unit || !series.label.is_per_item ||
      series.label.names_items || claim.tie->scale * series.unit->milliseconds < 0.99)
    return false;
  if (runs.size() > 1)
    return runs.statistic == Statistic::sum && series.label.statistic == Statistic::mean;
  const auto counts = counts_in(*runs.candidate, runs.first);
  return runs.candidate->size() == 1 && counts[2] > 1 && counts[2] == counts[1];
}

/// Why a claim to which no rule objects is not confirmed, or nothing.
std::string doubt_about(const Claim& claim, const Hearing& hearing) {
  for (const Charge& charge : hearing.charges) {
    if (!charge.objection.doubt.empty()) return std::string(charge.objection.doubt);
  }
  if (!std::ranges::all_of(hearing.usage.runs(), &MeasuredRun::is_verifiable))
    return "some calls in its timer were not seen";
  if (claim.tie->unexplained_count > 0)
    return fmt::format(
        "it is its timer's time over {:.0f}, a count that the GPU's work does not show",
        claim.tie->unexplained_count);
  return is_total_called_mean(claim)
             ? "it is labelled as a time for each repeat, and is the time of them all"
             : "";
}

std::optional<double> number_for(const Claim& claim, std::optional<double> milliseconds) {
  if (!milliseconds) return std::nullopt;
  const double value = claim.series->kind == Meaning::Kind::rate ? claim.tie->scale / *milliseconds
                                                                 : claim.tie->scale * *milliseconds;
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// Nothing unless the time has been moved by enough to mention.
std::optional<double> untraced_number(const Claim& claim, double own_cost_ms) {
  constexpr double least_share = 0.05;
  const double untraced_ms =
      claim.tie->summary.milliseconds * claim.tie->summary.divisor - own_cost_ms;
  return untraced_ms > 0 && own_cost_ms >= least_share * untraced_ms
             ? number_for(claim, untraced_ms)
             : std::nullopt;
}

double own_cost_ms(const Usage& usage) {
  return time_as_measured(usage).value_or(0) -
         total_if_known(usage, &MeasuredRun::untraced_ms).value_or(0);
}

class UsageJudge {
 public:
  UsageJudge(const Claims& claims, const Measurements& measured)
      : claims_(claims), measured_(measured) {}

  Judgements judge() {
    found_.is_meant_to_idle.resize(measured_.timers.size());
    for (const Claim& claim : claims_.all) {
      if (claim.tie == nullptr) continue;
      for (const Tie* part : claim.tie->parts) parts_[part];
    }
    found_.outcomes.reserve(claims_.all.size());
    for (const Claim& claim : claims_.all)
      found_.outcomes.push_back(is_sum(claim) ? Outcome{} : judge_claim(claim));
    for (std::size_t i = 0; i < claims_.all.size(); ++i) {
      if (is_sum(claims_.all[i])) found_.outcomes[i] = judge_sum(claims_.all[i]);
    }
    for (const Candidate* timer : claims_.timers) judge_unprinted(*timer);
    return std::move(found_);
  }

 private:
  struct Part {
    Outcome outcome;
    std::optional<double> repaired_ms;
    double own_cost_ms = 0;
  };

  static bool is_sum(const Claim& claim) { return claim.tie != nullptr && claim.tie->is_sum(); }

  [[nodiscard]] Hearing hear(const Claim& claim, const Formula& runs) const {
    return apply_rules({measured_.runs_of.at(runs.candidate), runs, &claim});
  }

  /// Why the tie is too weak to carry the verdict that its runs would give, or nothing.
  [[nodiscard]] std::string_view weakness_of(const Claim& claim, const Hearing& hearing) const {
    const Tie& tie = *claim.tie;
    if (tie.basis == Basis::presumed) {
      const bool most_are_wrong =
          hearing.usage.severity == Severity::error &&
          2 * hearing.charges[hearing.worst.value_or(0)].objection.runs.size() >=
              hearing.usage.runs().size();
      return most_are_wrong ? "" : "it may come from this timer, but no arithmetic shows how";
    }
    const bool has_rival = tie.rival && measured_.runs_of.contains(tie.rival->candidate);
    return has_rival && hear(claim, *tie.rival).usage.severity != hearing.usage.severity
               ? "it has too few digits to tell which runs it comes from"
               : "";
  }

  Outcome judge_claim(const Claim& claim) {
    if (claim.tie == nullptr)
      return {.reason = claim.times_only_the_host
                            ? "it is the time of an interval with no GPU work in it"
                            : "no timer explains it"};
    Hearing hearing = hear(claim, claim.tie->summary.formula);
    Part whole{Outcome{.reason = std::string(weakness_of(claim, hearing)),
                       .timer = hearing.usage.runs().back().timer}};
    if (whole.outcome.reason.empty()) {
      whole = conclude(claim, hearing);
      whole.outcome.corrected = number_for(claim, whole.repaired_ms);
      whole.own_cost_ms = own_cost_ms(hearing.usage);
      if (whole.outcome.verdict != ClaimVerdict::refuted)
        whole.outcome.untraced = untraced_number(claim, whole.own_cost_ms);
      if (repeats_an_earlier_row(claim) && whole.outcome.verdict == ClaimVerdict::confirmed)
        whole.outcome = {.reason = "it repeats the row before, and the timer has other runs",
                         .timer = whole.outcome.timer};
      record_as_printed(hearing);
    }
    if (const auto part = parts_.find(claim.tie); part != parts_.end()) part->second = whole;
    return whole.outcome;
  }

  /// A row that shows the best or the mean so far may do that.
  bool repeats_an_earlier_row(const Claim& claim) {
    const Formula& runs = claim.tie->summary.formula;
    if (claim.series->size() < 2 || claim.series->label.statistic == Statistic::quantile)
      return false;
    const auto key = std::tuple(runs.candidate, runs.first, runs.last, runs.position);
    return std::exchange(last_runs_[claim.series], key) == key &&
           (runs.last < runs.candidate->size() || runs.statistic == Statistic::quantile);
  }

  static Part conclude(const Claim& claim, const Hearing& hearing) {
    if (!hearing.worst) {
      std::string reason = doubt_about(claim, hearing);
      const ClaimVerdict verdict =
          reason.empty() ? ClaimVerdict::confirmed : ClaimVerdict::unchecked;
      return {{.verdict = verdict,
               .reason = std::move(reason),
               .timer = hearing.usage.runs().back().timer}};
    }
    const Charge& worst = hearing.charges[*hearing.worst];
    return {{.verdict = hearing.usage.severity == Severity::error ? ClaimVerdict::refuted
                                                                  : ClaimVerdict::doubtful,
             .rule = worst.rule,
             .timer = worst.objection.runs.back()->timer},
            worst.rule->repair != nullptr ? worst.rule->repair(worst.usage) : std::nullopt};
  }

  /// A sum is as good as its worst part, unless the parts' errors cancel or are small beside it.
  Outcome judge_sum(const Claim& claim) {
    Outcome worst{.verdict = ClaimVerdict::confirmed};
    // NaN once some part's is unknown.
    double repaired_ms = 0;
    double own_ms = 0;
    const auto add = [&](const Part& part, const Summary& summary) {
      own_ms += part.own_cost_ms / summary.divisor;
      if (part.outcome.timer && part.outcome.verdict >= worst.verdict) worst = part.outcome;
      repaired_ms += part.outcome.rule != nullptr ? part.repaired_ms.value_or(NAN) / summary.divisor
                                                  : summary.milliseconds;
    };
    for (const Tie* tie : claim.tie->parts) add(parts_.at(tie), tie->summary);
    std::vector<Hearing> hearings;
    for (const Summary& term : claim.tie->terms) {
      add(conclude(claim, hearings.emplace_back(hear(claim, term.formula))), term);
      own_ms += own_cost_ms(hearings.back().usage) / term.divisor;
    }
    const bool errors_vanish =
        worst.rule != nullptr &&
        std::abs(repaired_ms - claim.tie->summary.milliseconds) <= 0.1 * repaired_ms;
    for (Hearing& hearing : hearings) {
      if (errors_vanish) hearing.charges.clear();
      record_as_printed(hearing);
    }
    if (errors_vanish) return {.verdict = ClaimVerdict::confirmed, .timer = worst.timer};
    worst.corrected = worst.rule != nullptr ? number_for(claim, repaired_ms) : std::nullopt;
    worst.untraced =
        worst.verdict != ClaimVerdict::refuted ? untraced_number(claim, own_ms) : std::nullopt;
    return worst;
  }

  void record_as_printed(Hearing& hearing) {
    const Usage& usage = hearing.usage;
    const Candidate& candidate = *usage.formula.candidate;
    std::vector<bool>& printed = printed_[&candidate.whole()];
    printed.resize(candidate.whole().size());
    for (std::uint32_t i = usage.formula.first; i < usage.formula.last; ++i)
      printed[candidate.position_in_whole(i)] = true;
    const Label& label = usage.label();
    if (label.means_set_up || label.means_allocation || label.means_launch_time ||
        label.is_end_to_end || is_whole_run_total(usage))
      found_.is_meant_to_idle[usage.runs().back().timer] = true;
    std::ranges::move(hearing.charges, std::back_inserter(found_.charges));
  }

  void judge_unprinted(const Candidate& timer) {
    const auto own = printed_.find(&timer);
    const bool is_dropped = own != printed_.end();
    const auto is_printed = [&](std::uint32_t run) { return is_dropped && own->second[run]; };
    for (std::uint32_t first = 0; first < timer.size(); ++first) {
      std::uint32_t last = first;
      while (last < timer.size() && !is_printed(last)) ++last;
      if (last == first) continue;
      Hearing hearing =
          apply_rules({measured_.runs_of.at(&timer), {&timer, first, last}, nullptr, is_dropped});
      std::ranges::move(hearing.charges, std::back_inserter(found_.charges));
      first = last;
    }
  }

  const Claims& claims_;
  const Measurements& measured_;
  Judgements found_;
  std::unordered_map<const Candidate*, std::vector<bool>> printed_;
  std::unordered_map<const Series*,
                     std::tuple<const Candidate*, std::uint32_t, std::uint32_t, double>>
      last_runs_;
  /// The ties that sums are made of. Those of CPU work have no timer.
  std::unordered_map<const Tie*, Part> parts_;
};

}  // namespace

Judgements judge_usages(const Claims& claims, const Measurements& measured) {
  return UsageJudge(claims, measured).judge();
}

}  // namespace gputrace
