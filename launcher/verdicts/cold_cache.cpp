#include "launcher/verdicts/cold_cache.h"

#include <algorithm>

#include "launcher/rules/warm_cache.h"
#include "launcher/verdicts/findings.h"
#include "launcher/verdicts/wait_places.h"

namespace gputrace {
namespace {

/// Why a timer's numbers in the cold run mean nothing, or empty.
std::string_view why_not_cold(const Timer& timer, const Passages& flushes,
                              const RerunNumbers::OfOneKind& cold) {
  if (flushes.fall_within(timer))
    return "it has no number for a cold cache, since another timer starts within its own";
  const auto is_flushed = [&](std::uint64_t start) { return cold.always_done.contains(start); };
  return std::ranges::any_of(starts_of(timer), is_flushed)
             ? ""
             : "it has no number for a cold cache, which could not be flushed for its timer";
}

warm_cache::Numbers numbers_for(const JudgedClaim& claim, std::span<const Number> cold) {
  warm_cache::Numbers numbers{.cold = values_of(cold)};
  if (claim.rerun) numbers.warm.push_back(*claim.rerun);
  // Only the run with waits shows what a timer that lacked one measures when it is warm.
  if (is_cured_by_a_wait(claim.rule)) return numbers;
  if (claim.alone) numbers.warm.push_back(*claim.alone);
  numbers.traced = claim.value;
  return numbers;
}

void add_objection(const Facts& facts, const warm_cache::Numbers& numbers, const Sources& sources,
                   JudgedClaim& claim, Report& report) {
  const auto [severity, explanation] =
      warm_cache::judge(facts, facts.claims[claim.position], numbers);
  if (!severity) return;
  const std::size_t index = claim.timer.value_or(0);
  TimerSummary& timer = report.timers[index];
  Finding own =
      finding_at(warm_cache::rule.name, *severity, explanation, timer.start, timer.stop, sources);
  own.printed = claim.line;
  own.timers = {index};
  if (*severity == Severity::warning && claim.verdict < ClaimVerdict::doubtful) {
    give_verdict(claim, {Severity::warning, own.rule});
    claim.corrected = claim.cold_cache;
  }
  if (*severity > timer.severity) {
    timer.severity = *severity;
    timer.verdict = own.rule;
  }
  const auto known = std::ranges::find(report.findings, key_of(own),
                                       [](const Finding& one) { return key_of(one); });
  ++(known != report.findings.end() ? *known : report.findings.emplace_back(std::move(own))).count;
}

}  // namespace

void judge_cold_cache(const Facts& facts, const RerunNumbers::OfOneKind& cold,
                      const Sources& sources, Report& report) {
  if (cold.runs == 0 || !report.experiment) return;
  std::set<std::uint64_t> flushed = report.experiment->timer_starts;
  std::erase_if(flushed, [&](std::uint64_t start) { return !cold.ever_done.contains(start); });
  const Passages flushes(facts.timelines, flushed);
  std::vector<std::string_view> obstacles;
  for (const Timer& timer : facts.timers) obstacles.push_back(why_not_cold(timer, flushes, cold));

  for (std::size_t i = 0; i < report.claims.size(); ++i) {
    JudgedClaim& claim = report.claims[i];
    if (!claim.timer || claim.position >= facts.claims.size() || cold.numbers[i].empty()) continue;
    if (const std::string_view obstacle = obstacles[*claim.timer]; !obstacle.empty()) {
      if (claim.remark.empty()) claim.remark = obstacle;
      continue;
    }
    const warm_cache::Numbers numbers = numbers_for(claim, cold.numbers[i]);
    claim.cold_cache = median(numbers.cold);
    if (!numbers.warm.empty() && !numbers.cold.empty())
      add_objection(facts, numbers, sources, claim, report);
  }
}

}  // namespace gputrace
