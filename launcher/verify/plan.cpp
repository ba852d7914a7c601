#include "launcher/verify/plan.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "trace/environment.h"

namespace gputrace {
namespace {

/// A wait may take a second, and this many times as long as its work did in the traced run.
constexpr Nanos spare_time = 1'000'000'000;
constexpr Nanos times_as_long = 3;

}  // namespace

Plan::Plan(const Report& report, Nanos run_length) : run_length_(run_length) {
  add_waits_of(report);
  const Experiment experiment = report.experiment.value_or(Experiment{});
  for (const Finding& suspect : experiment.suspects) add_waits_of(suspect);
  for (const std::uint64_t start : experiment.timer_starts)
    add(start, trace::action::flush_cache, 0);
}

bool Plan::add_waits_of(const Report& report) {
  const std::size_t known = waits_.size();
  for (const Finding& finding : report.findings) add_waits_of(finding);
  return waits_.size() > known;
}

void Plan::add_waits_of(const Finding& finding) {
  for (const WaitPlace& place : finding.waits) {
    // One that has timed out stays dropped.
    if (waits_.insert(place.fingerprint).second || places_.contains(place.fingerprint))
      add(place.fingerprint, trace::action::wait, place.longest);
  }
}

void Plan::add(std::uint64_t fingerprint, std::uint64_t action, Nanos longest) {
  trace::PlannedPlace& place = places_[fingerprint];
  place.fingerprint = fingerprint;
  place.actions |= action;
  place.bound =
      std::max(place.bound, spare_time + (longest > 0 ? times_as_long * longest : run_length_));
}

bool Plan::has_work_for(Rerun::Kind kind) const {
  const std::uint64_t needed =
      kind == Rerun::Kind::cold_cache ? trace::action::flush_cache : trace::action::wait;
  return std::ranges::any_of(
      places_, [&](const auto& entry) { return (entry.second.actions & needed) != 0; });
}

std::vector<trace::PlannedPlace> Plan::places_for(Rerun::Kind kind) const {
  std::vector<trace::PlannedPlace> chosen;
  for (auto [fingerprint, place] : places_) {
    if (kind != Rerun::Kind::cold_cache) place.actions &= trace::action::wait;
    if (place.actions != 0) chosen.push_back(place);
  }
  return chosen;
}

void Plan::write(Rerun::Kind kind, const std::filesystem::path& trace_folder) const {
  const std::vector<trace::PlannedPlace> places = places_for(kind);
  const auto bytes = std::as_bytes(std::span(places));
  if (!std::ofstream(trace_folder / environment::plan_file, std::ios::binary)
           .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes))
           .flush())
    throw std::system_error(errno, std::generic_category(),
                            "cannot write to " + trace_folder.string());
}

std::vector<trace::PlaceReport> Plan::read_back(Rerun::Kind kind,
                                                const std::filesystem::path& trace_folder) {
  std::map<std::uint64_t, std::set<trace::PlaceOutcome>> outcomes;
  std::ifstream file(trace_folder / environment::place_reports, std::ios::binary);
  for (trace::PlaceReport report; file.read(reinterpret_cast<char*>(&report), sizeof report);)
    outcomes[report.fingerprint].insert(report.outcome);
  std::vector<trace::PlaceReport> reports;
  for (const trace::PlannedPlace& place : places_for(kind)) {
    std::set<trace::PlaceOutcome>& own = outcomes[place.fingerprint];
    if (own.empty()) own.insert(trace::PlaceOutcome::never_reached);
    for (const trace::PlaceOutcome outcome : own) reports.push_back({place.fingerprint, outcome});
    if (own.contains(trace::PlaceOutcome::timed_out)) places_.erase(place.fingerprint);
  }
  return reports;
}

}  // namespace gputrace
