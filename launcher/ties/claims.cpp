#include "launcher/ties/claims.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>

#include "launcher/output/full_values.h"
#include "launcher/ties/timers_in_use.h"

namespace gputrace {
namespace {

/// Places where one logging function printed the time since one start, for three callers or more.
std::set<const Candidate*> find_logs(const Ties& ties) {
  std::set<const Candidate*> printed;
  for (const Ties::Entry& entry : ties.entries())
    printed.insert(entry.tie.summary.formula.candidate);
  std::map<std::pair<const ClockSite*, std::string>, std::set<const Candidate*>> by_start;
  for (const Candidate* pair : printed) {
    if (pair->stop != nullptr && !pair->process->timeline.threads.empty())
      by_start[{pair->start, pair->stop->stack->site().key()}].insert(pair);
  }
  std::set<const Candidate*> logs;
  for (auto& [start, pairs] : by_start) {
    if (pairs.size() >= 3) logs.merge(pairs);
  }
  return logs;
}

/// Whether the timer contains a wait for the GPU, which shows that it is meant to time GPU work.
bool waits_for_the_gpu(const Tie& tie) {
  const Formula& runs = tie.summary.formula;
  if (runs.candidate->reads.empty()) return false;
  const auto [start, stop] = runs.candidate->reads[runs.first];
  return !runs.candidate->process->thread_work.waits(stop->thread, start->time, stop->time).empty();
}

/// Whether the series grows by a constant step, which measured times never do.
bool counts_up_evenly(const Series& series) {
  constexpr std::uint32_t fewest_rows = 4;
  if (series.size() < fewest_rows || series.unit) return false;
  const auto number_at = [&](std::uint32_t i) {
    const std::vector<Number> readings = series.readings(i);
    return readings.empty() ? Number{} : readings.front();
  };
  const auto value_at = [&](std::uint32_t i) { return number_at(i).value; };
  const double step = value_at(1) - value_at(0);
  return step > 10 * number_at(0).quantum &&
         std::ranges::all_of(std::views::iota(2U, series.size()), [&](std::uint32_t i) {
           return std::abs(value_at(i) - value_at(i - 1) - step) < 1e-6 * step;
         });
}

/// Drops numbers that are data, such as a simulation's `time` column: those that grow in even
/// steps, and those in a file where no timer explains any number.
void drop_data(std::vector<Claim>& claims) {
  std::set<const OutputStream*> results;
  std::map<const Series*, std::uint32_t> explained;
  for (const Claim& claim : claims) {
    explained[claim.series] += claim.tie != nullptr ? 1U : 0U;
    if (claim.tie != nullptr) results.insert(claim.series->stream);
  }
  std::set<const Series*> simulated;
  for (const auto& [series, rows] : explained) {
    if (2 * rows < series->size() && counts_up_evenly(*series)) simulated.insert(series);
  }
  std::erase_if(claims, [&](const Claim& claim) {
    return simulated.contains(claim.series) ||
           (claim.series->may_be_data() && !results.contains(claim.series->stream));
  });
}

/// Whether this is the baseline row of a column of speed-ups, which is compared with itself.
bool is_a_baseline(Place place) {
  const Meaning::Ratio ratio = place.series->ratio;
  return ratio != Meaning::Ratio::none &&
         std::ranges::any_of(place.series->readings(place.position), [&](const Number& number) {
           const double value =
               place.number().seen != nullptr ? place.number().seen->value : number.value;
           return ratio == Meaning::Ratio::factor ? value == 1 : value == 0 || value == 100;
         });
}

std::optional<Claim> claim_at(Place place, const Tie* tie, const std::set<const Candidate*>& logs) {
  const Series& series = *place.series;
  if (tie == nullptr)
    return series.reads_as_claim && !is_a_baseline(place) ? std::optional(Claim{place})
                                                          : std::nullopt;
  // A log's time since the start is only a timestamp, not a claim.
  const Candidate& candidate = *tie->summary.formula.candidate;
  const bool is_log = candidate.is_running_total || logs.contains(&candidate);
  if (is_log && !tie->is_rate && !series.label.is_per_item) return std::nullopt;
  if (involves_gpu(tie->summary)) return Claim{place, tie};
  const bool says_gpu = series.reads_as_claim && !tie->ratio &&
                        (series.label.is_gpu_work || waits_for_the_gpu(*tie)) &&
                        !series.label.is_cpu_work && !series.label.means_set_up &&
                        !series.label.means_allocation;
  return says_gpu ? std::optional(Claim{place, nullptr, true}) : std::nullopt;
}

std::set<const Candidate*> timers_behind(const std::vector<Claim>& claims) {
  std::set<const Candidate*> timers;
  for (const Claim& claim : claims) {
    if (claim.tie == nullptr) continue;
    const Summary& time = claim.tie->summary;
    if (!time.terms) timers.insert(&time.formula.candidate->whole());
    for (const Term& term : time.terms ? *time.terms : std::vector<Term>()) {
      if (term.tie == nullptr && involves_gpu(term.summary))
        timers.insert(&term.summary.formula.candidate->whole());
    }
  }
  return timers;
}

/// The user's lines that call the harnesses among these timers.
std::set<std::string> harness_calls_of(const std::set<const Candidate*>& timers) {
  std::set<std::string> lines;
  for (const Candidate* timer : timers) {
    if (timer->harness != nullptr) lines.insert(timer->stop_stack()->site().key());
  }
  return lines;
}

}  // namespace

Number Claim::reading() const {
  const std::vector<Number> readings = series->readings(position);
  if (readings.empty()) return {NAN};
  const double total_ms = tie != nullptr ? tie->summary.milliseconds * tie->summary.divisor : NAN;
  const double fitted =
      tie != nullptr ? tie->scale * (tie->is_rate ? 1 / total_ms : total_ms) : NAN;
  return std::ranges::min(readings, {},
                          [&](const Number& one) { return std::abs(one.value - fitted); });
}

std::unique_ptr<Claims> find_claims(const std::deque<Discovery>& processes,
                                    std::span<const OutputStream> output,
                                    std::span<const trace::SeenValue> values) {
  auto claims = std::make_unique<Claims>();
  claims->series = find_series(output, harnesses_of(processes));
  add_full_values(values, claims->series);
  prove_ties(processes, claims->series, values, *claims);

  const std::set<const Candidate*> logs = find_logs(claims->ties);
  for (const Series& series : claims->series) {
    for (std::uint32_t i = 0; i < series.size(); ++i) {
      const Place place{&series, i};
      if (const auto claim = claim_at(place, claims->ties.at(place), logs))
        claims->all.push_back(*claim);
    }
  }
  if (!std::ranges::is_sorted(claims->all, {}, &Place::order))
    std::ranges::stable_sort(claims->all, {}, &Place::order);
  drop_data(claims->all);

  std::set<const Candidate*> timers = timers_behind(claims->all);
  const std::set<std::string> printed_calls = harness_calls_of(timers);
  for (const Candidate* likely : likely_timers(processes, claims->series, claims->ties)) {
    // A harness also calibrates and warms up, with timers that it does not print.
    const bool is_a_trial =
        likely->harness != nullptr && printed_calls.contains(likely->stop_stack()->site().key());
    if (likely->shape == Candidate::Shape::gpu_timer && !logs.contains(likely) && !is_a_trial)
      timers.insert(&likely->whole());
  }
  for (const Discovery& process : processes) {
    for (const Candidate& candidate : process.candidates) {
      if (timers.contains(&candidate)) claims->timers.push_back(&candidate);
    }
  }
  return claims;
}

std::unique_ptr<Claims> find_claims(const std::deque<Discovery>& processes,
                                    const Evidence& evidence) {
  auto claims = find_claims(processes, evidence.output, evidence.values);
  if (evidence.reruns.empty()) return claims;
  claims->traced = claims->all;
  claims->traced_timers = claims->timers;
  tie_by_replay(processes, evidence, *claims);
  return claims;
}

}  // namespace gputrace
