#include "launcher/experiments/places.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gputrace {
namespace {

using trace::PlaceOutcome;

/// A wait's timeout is one second, plus this many times what its work took in the traced run.
constexpr Nanos spare_time = 1'000'000'000;
constexpr Nanos times_as_long = 3;

std::optional<Gap> gap_at(const std::string& place, PlaceOutcome outcome, std::string_view action) {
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

void add_gaps_of(const Rerun& run, std::string_view action, const PlaceLabels& labels,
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
    if (const auto gap = gap_at(label->second, outcome, action)) add_once(gaps, *gap);
  }
}

}  // namespace

PlacePlan::PlacePlan(const JudgedRun& run, const ExperimentOptions& options)
    : run_length_(options.run_length) {
  for (const Rerun& rerun : run.evidence.reruns) {
    for (const auto [fingerprint, outcome] : rerun.places) {
      if (outcome == PlaceOutcome::timed_out) dropped_.insert(fingerprint);
    }
  }
  for (const Finding& finding : run.report.findings) {
    for (const WaitPlace& place : finding.waits)
      add(place.fingerprint, trace::action::wait, place.longest);
  }
}

void PlacePlan::add(std::uint64_t fingerprint, std::uint64_t action, Nanos longest) {
  if (dropped_.contains(fingerprint)) return;
  trace::PlannedPlace& place = places_[fingerprint];
  place.fingerprint = fingerprint;
  place.actions |= action;
  place.bound =
      std::max(place.bound, spare_time + (longest > 0 ? times_as_long * longest : run_length_));
}

std::optional<Setup> PlacePlan::setup_if_any(std::uint64_t action) const {
  const auto all = std::views::values(places_);
  if (std::ranges::none_of(all, [&](const auto& place) { return (place.actions & action) != 0; }))
    return std::nullopt;
  return Setup{{all.begin(), all.end()}};
}

DonePlaces::DonePlaces(const Evidence& evidence, Rerun::Kind kind) {
  std::set<std::uint64_t> missed;
  for (const Rerun& run : evidence.reruns) {
    if (run.kind != kind || run.has_failed() || run.has_timed_out()) continue;
    for (const auto [fingerprint, outcome] : run.places)
      (outcome == PlaceOutcome::done ? ever : missed).insert(fingerprint);
  }
  std::ranges::set_difference(ever, missed, std::inserter(always, always.end()));
}

PlaceLabels labels_of_waits(const Report& report) {
  PlaceLabels labels;
  for (const Finding& finding : report.findings) {
    for (const WaitPlace& place : finding.waits)
      labels[place.fingerprint] = place.frames.back().label();
  }
  return labels;
}

void add_place_gaps(Rerun::Kind kind, std::string_view action, const PlaceLabels& labels,
                    JudgedRun& run) {
  for (const Rerun& rerun : run.evidence.reruns) {
    if (rerun.kind == kind) add_gaps_of(rerun, action, labels, run.report.gaps);
  }
}

}  // namespace gputrace
