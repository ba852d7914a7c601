#include "launcher/verdicts/moved_claims.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

/// Positive if the run is too short.
double shortfall_of(const Correction& fault, std::span<const MeasuredRun> runs) {
  const double reported_ms = runs[fault.run].reported_ms.value_or(0);
  return fault.true_ms ? *fault.true_ms - reported_ms : std::abs(reported_ms) + 1;
}

/// Higher is worse. A doubt ranks between a note and a warning.
int rank_of(const Objections& found) {
  const bool has_doubt = std::ranges::any_of(
      found.results, [](const RuleResult& result) { return !result.objection.doubt.empty(); });
  return found.worst ? 1 + static_cast<int>(found.usage.severity) : static_cast<int>(has_doubt);
}

const Rule* rule_of(const Objections& found) {
  return found.worst ? found.results[*found.worst].rule : nullptr;
}

std::uint32_t last_run_before(const trace::SeenValue* seen, const Candidate& timer) {
  const auto later = std::views::iota(1U, timer.size());
  const auto next = std::ranges::partition_point(later, [&](std::uint32_t run) {
    return seen == nullptr || timer.time_of(run) <= seen->time;
  });
  return static_cast<std::uint32_t>(next - later.begin());
}

}  // namespace

const std::vector<Correction>& MovedClaims::faults_of(const Candidate& timer) {
  const auto [entry, is_new] = faults_.try_emplace(&timer);
  std::vector<Correction>& worst = entry->second;
  const std::span<const MeasuredRun> runs = measured_.runs_of.at(&timer);
  for (const Correction& fault : is_new ? corrections_of(timer, runs) : std::vector<Correction>()) {
    const auto own = std::ranges::find(worst, fault.rule, &Correction::rule);
    if (own == worst.end()) {
      worst.push_back(fault);
    } else if (std::abs(shortfall_of(fault, runs)) > std::abs(shortfall_of(*own, runs))) {
      *own = fault;
    }
  }
  return worst;
}

std::vector<Objections> MovedClaims::objections_to_faults(const Claim& claim,
                                                          const Candidate& timer,
                                                          double direction) {
  const std::span<const MeasuredRun> runs = measured_.runs_of.at(&timer);
  const Replayed& move = *claim.replayed;
  const Objections whole = apply_rules({runs, {&timer, 0, timer.size()}, &claim});
  std::vector<Objections> all;
  for (const Correction& fault : faults_of(timer)) {
    // Skip faults in the wrong direction: a cold start makes a run too long, a missing wait too
    // short.
    if (direction * shortfall_of(fault, runs) < 0) continue;
    Objections found = apply_rules({runs, {&timer, fault.run, fault.run + 1}, &claim});
    // Many runs may be worse together than one is, and a finding should count them all.
    if (rule_of(whole) == fault.rule && rank_of(whole) >= rank_of(found)) found = whole;
    const bool is_slight =
        found.usage.severity == Severity::warning && move.by_faults < limits::move_for_a_warning;
    if (rank_of(found) > 0 && !is_slight) all.push_back(std::move(found));
  }
  return all;
}

bool MovedClaims::has_faults(const Replayed& move) {
  return std::ranges::any_of(move.timers,
                             [&](const Candidate* timer) { return !faults_of(*timer).empty(); });
}

Objections MovedClaims::objections_to(const Claim& claim) {
  const Replayed& move = *claim.replayed;
  // The direction in which a ratio or a difference moved says nothing about a single timer.
  const auto has_direction = [&](const Candidate* timer) {
    return std::ranges::any_of(faults_of(*timer), [&](const Correction& fault) {
      return move.direction * shortfall_of(fault, measured_.runs_of.at(timer)) > 0;
    });
  };
  std::vector<Objections> worst_of_each;
  if (move.by_faults >= limits::move_for_an_error) {
    const double direction = std::ranges::any_of(move.timers, has_direction) ? move.direction : 0;
    for (const Candidate* timer : move.timers) {
      const std::vector<Objections> own = objections_to_faults(claim, *timer, direction);
      if (!own.empty()) worst_of_each.push_back(std::ranges::max(own, {}, rank_of));
    }
  }
  // If it is not known which of the timers it comes from, it gets the mildest verdict.
  if (!worst_of_each.empty())
    return move.needs_all ? std::ranges::max(worst_of_each, {}, rank_of)
                          : std::ranges::min(worst_of_each, {}, rank_of);
  for (const Candidate* timer : move.timers) {
    const std::span<const MeasuredRun> runs = measured_.runs_of.at(timer);
    const auto [unseen, is_new] = first_unverifiable_.try_emplace(timer);
    if (is_new)
      unseen->second = static_cast<std::uint32_t>(
          std::ranges::find_if_not(runs, &MeasuredRun::is_verifiable) - runs.begin());
    if (unseen->second < runs.size())
      return {{runs, {timer, unseen->second, unseen->second + 1}, &claim}};
  }
  const Candidate& timer = *move.timers.front();
  const std::uint32_t run = last_run_before(claim.number().seen, timer);
  return {{measured_.runs_of.at(&timer), {&timer, run, run + 1}, &claim}};
}

}  // namespace gputrace
