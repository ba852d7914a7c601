// The GPU's cache is flushed before each run of a timer, and the missing waits are put in.

#include <algorithm>

#include "launcher/experiments/places.h"
#include "launcher/rules/warm_cache.h"
#include "launcher/verdicts/findings.h"
#include "launcher/verdicts/wait_places.h"

namespace gputrace::cold_cache {
namespace {

/// Why a timer's numbers in the cold run mean nothing, or empty.
std::string_view why_not_cold(const Timer& timer, const Passages& flushes, const DonePlaces& cold) {
  if (flushes.fall_within(timer))
    return "it has no number for a cold cache, since another timer starts within its own";
  const auto is_flushed = [&](std::uint64_t start) { return cold.always.contains(start); };
  return std::ranges::any_of(starts_of(timer), is_flushed)
             ? ""
             : "it has no number for a cold cache, which could not be flushed for its timer";
}

warm_cache::Numbers numbers_for(const JudgedClaim& claim, std::vector<double> cold) {
  warm_cache::Numbers numbers{.cold = std::move(cold)};
  if (claim.rerun) numbers.warm.push_back(*claim.rerun);
  // For a timer that lacked a wait, only the run with added waits gives a valid warm number.
  if (is_cured_by_a_wait(claim.rule)) return numbers;
  if (claim.alone) numbers.warm.push_back(*claim.alone);
  numbers.traced = claim.value;
  return numbers;
}

void add_objection(const Facts& facts, const warm_cache::Numbers& numbers, const Sources& sources,
                   JudgedClaim& claim, Report& report) {
  const auto [severity, explanation] = warm_cache::judge(facts, claim.position, numbers);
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
    claim.corrected_by = "with a cold cache";
  }
  if (*severity > timer.severity) {
    timer.severity = *severity;
    timer.verdict = own.rule;
  }
  const auto known = std::ranges::find(report.findings, key_of(own),
                                       [](const Finding& one) { return key_of(one); });
  ++(known != report.findings.end() ? *known : report.findings.emplace_back(std::move(own))).count;
}

/// The calls that start the timers of printed numbers.
PlaceLabels starts_in(const Facts& facts) {
  PlaceLabels starts;
  for (std::size_t i = 0; i < facts.timers.size(); ++i) {
    if (!facts.is_printed[i]) continue;
    for (const std::uint64_t start : starts_of(facts.timers[i]))
      starts[start] = facts.timers[i].start->label();
  }
  return starts;
}

std::optional<Setup> plan(const JudgedRun& run, const ExperimentOptions& options) {
  if (!options.cold_cache) return std::nullopt;
  PlacePlan places(run, options);
  for (const auto& [start, label] : starts_in(run.facts))
    places.add(start, trace::action::flush_cache, 0);
  return places.setup_if_any(trace::action::flush_cache);
}

void conclude(JudgedRun& run) {
  if (std::ranges::count(run.evidence.reruns, Rerun::Kind::cold_cache, &Rerun::kind) == 0) return;
  const DonePlaces done(run.evidence, Rerun::Kind::cold_cache);
  PlaceLabels labels = starts_in(run.facts);
  std::set<std::uint64_t> flushed;
  for (const auto& [start, label] : labels) {
    if (done.ever.contains(start)) flushed.insert(start);
  }
  labels.merge(labels_of_waits(run.report));
  add_place_gaps(Rerun::Kind::cold_cache, "wait or flush", labels, run);
  const Passages flushes(run.facts.timelines, flushed);
  std::vector<std::string_view> obstacles;
  for (const Timer& timer : run.facts.timers)
    obstacles.push_back(why_not_cold(timer, flushes, done));

  for (JudgedClaim& claim : run.report.claims) {
    const warm_cache::Numbers numbers = numbers_for(
        claim, run.claims->replays.numbers.values_in(Rerun::Kind::cold_cache, run.text_of(claim)));
    if (!claim.timer || numbers.cold.empty()) continue;
    if (const std::string_view obstacle = obstacles[*claim.timer]; !obstacle.empty()) {
      if (claim.remark.empty()) claim.remark = obstacle;
      continue;
    }
    claim.cold_cache = median(numbers.cold);
    if (!numbers.warm.empty() && !claim.is_other && !claim.is_ratio)
      add_objection(run.facts, numbers, run.evidence.sources, claim, run.report);
  }
}

}  // namespace

extern const Experiment experiment{.kind = Rerun::Kind::cold_cache,
                                   .how = "with a cold cache",
                                   .key = "cold_cache",
                                   .plan = plan,
                                   .conclude = conclude,
                                   .asked_for_by = &ExperimentOptions::cold_cache};

}  // namespace gputrace::cold_cache
