#include "launcher/verdicts/rerun_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "launcher/support/statistics.h"

namespace gputrace {
namespace {

using trace::PlaceOutcome;

Gap failure_of(const Rerun& run) {
  const std::string how = run.signal != 0 ? fmt::format("was ended by signal {}", run.signal)
                                          : fmt::format("failed with status {}", run.status);
  if (run.kind == Rerun::Kind::traced) {
    return {"rerun-failed", fmt::format("The traced run {}, so no other was made.", how),
            "make the program succeed, and verify it then"};
  }
  return {"rerun-failed",
          fmt::format("The program {} in {}, which gives no verdict.", how, run.name()),
          "make sure that the program can run several times in a row"};
}

std::optional<Gap> gap_at(const std::string& place, PlaceOutcome outcome, Rerun::Kind kind) {
  const char* const action = kind == Rerun::Kind::with_waits ? "wait" : "wait or flush";
  const auto gap = [&](std::string_view why, const char* remedy) {
    return Gap{place_dropped, fmt::format("The added {} at {} {}.", action, place, why), remedy};
  };
  switch (outcome) {
    case PlaceOutcome::under_capture:
      return gap("was left out while a stream was being captured",
                 "time the graph's replay, and not its capture");
    case PlaceOutcome::timed_out:
      return gap("timed out, and was dropped. Some work there waits for the host or for a peer",
                 "wait there by hand, for the timed stream alone");
    case PlaceOutcome::failed:
      return gap("could not be made", "leave twice the size of the GPU's cache free in its memory");
    case PlaceOutcome::never_reached:
      return gap("was never reached", "make each run of the program take the same path");
    case PlaceOutcome::done:
      break;
  }
  return std::nullopt;
}

void add_places(const Rerun& run, RerunNumbers::OfOneKind& own, std::set<std::uint64_t>& missed) {
  for (const auto [fingerprint, outcome] : run.places)
    (outcome == PlaceOutcome::done ? own.ever_done : missed).insert(fingerprint);
  own.always_done.clear();
  std::ranges::set_difference(own.ever_done, missed,
                              std::inserter(own.always_done, own.always_done.end()));
}

void add_place_gaps(const Rerun& run, const std::map<std::uint64_t, std::string>& labels,
                    std::vector<Gap>& gaps) {
  // One line may be reached by several stacks, of which a run need not take all.
  std::set<std::string> reached;
  for (const auto [fingerprint, outcome] : run.places) {
    if (outcome != PlaceOutcome::never_reached && labels.contains(fingerprint))
      reached.insert(labels.at(fingerprint));
  }
  for (const auto [fingerprint, outcome] : run.places) {
    const auto label = labels.find(fingerprint);
    if (label == labels.end() || (outcome == PlaceOutcome::never_reached &&
                                  (run.has_failed() || reached.contains(label->second))))
      continue;
    if (const auto gap = gap_at(label->second, outcome, run.kind)) add_once(gaps, *gap);
  }
}

}  // namespace

std::vector<double> values_of(std::span<const Number> numbers) {
  return known_values(numbers, [](const Number& number) {
    return std::isnan(number.value) ? std::nullopt : std::optional(number.value);
  });
}

RerunNumbers gather_rerun_numbers(const Evidence& evidence, std::span<const WantedNumber> wanted,
                                  std::size_t claim_count,
                                  const std::map<std::uint64_t, std::string>& labels) {
  RerunNumbers found;
  const std::map<Rerun::Kind, RerunNumbers::OfOneKind*> by_kind{
      {Rerun::Kind::alone, &found.alone},
      {Rerun::Kind::with_waits, &found.with_waits},
      {Rerun::Kind::cold_cache, &found.cold_cache}};
  for (const auto& [kind, own] : by_kind) own->numbers.resize(wanted.size());
  const NumberPairing pairing(evidence.output, wanted);
  std::map<Rerun::Kind, std::set<std::uint64_t>> missed;
  for (const Rerun& run : evidence.reruns) {
    add_place_gaps(run, labels, found.gaps);
    if (run.has_failed()) add_once(found.gaps, failure_of(run));
    if (run.kind == Rerun::Kind::traced || run.has_timed_out()) continue;
    RerunNumbers::OfOneKind& own = *by_kind.at(run.kind);
    ++own.tried;
    if (run.has_failed()) continue;
    const std::vector<std::optional<Number>> numbers = pairing.in(run.output);
    if (claim_count > 0 && std::ranges::none_of(std::span(numbers).first(claim_count),
                                                &std::optional<Number>::has_value)) {
      add_once(found.gaps,
               {"rerun-differs",
                fmt::format("The program printed none of the same timings in {}, which gives no "
                            "verdict.",
                            run.name()),
                "make it do and print the same each time, without resuming or reusing results"});
      continue;
    }
    ++own.runs;
    add_places(run, own, missed[run.kind]);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (const std::optional<Number>& number = numbers[i]) own.numbers[i].push_back(*number);
    }
  }
  return found;
}

}  // namespace gputrace
