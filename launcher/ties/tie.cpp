#include "launcher/ties/tie.h"

#include <algorithm>

#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

/// Whether the two formulas could get different verdicts. Overlapping runs mostly get the same,
/// unless only one formula includes the first run.
bool may_differ(const Formula& a, const Formula& b) {
  // The minimum of all the runs is also the minimum of any subset that contains that run.
  const auto holds = [](const Formula& whole, const Formula& part) {
    return whole.statistic == Statistic::quantile && part.first >= whole.first &&
           part.last <= whole.last;
  };
  if (a.candidate != b.candidate) return true;
  if (holds(a, b) || holds(b, a)) return false;
  return a.last <= b.first || b.last <= a.first || (a.first == 0) != (b.first == 0);
}

}  // namespace

double Ratio::number_for(double quotient) const {
  return std::array{quotient, 100 * quotient, 100 * (quotient - 1), 100 * (1 - quotient)}.at(
      static_cast<std::size_t>(form));
}

double Ratio::quotient_for(double number) const {
  return std::array{number, number / 100, 1 + number / 100, 1 - number / 100}.at(
      static_cast<std::size_t>(form));
}

void Tie::add_rival(const Formula& other) {
  const auto is_new = [&](const Formula& known) { return may_differ(known, other); };
  if (rivals.size() < limits::rivals && is_new(summary.formula) &&
      std::ranges::all_of(rivals, is_new))
    rivals.push_back(other);
}

void Ties::add(Place place, Tie tie) {
  std::vector<const Tie*>& own = by_series_[place.series];
  own.resize(place.series->size());
  if (own[place.position] != nullptr) return;
  const Summary& summary = tie.summary;
  const Formula& runs = summary.formula;
  printed_.insert(&runs.candidate->whole());
  for (std::size_t i = 0; summary.terms && i < summary.terms->size(); ++i)
    printed_.insert(&(*summary.terms)[i].summary.formula.candidate->whole());
  const Candidate& whole = runs.candidate->whole();
  if (whole.has_failed_reads && !summary.terms &&
      !whole.event_runs[runs.candidate->position_in_whole(runs.last - 1)].reported_ms)
    tie.basis = Basis::failed_read;
  own[place.position] = &entries_.emplace_back(Entry{place, std::move(tie)}).tie;
}

const Tie* Ties::at(Place place) const {
  const auto own = by_series_.find(place.series);
  return own != by_series_.end() ? own->second[place.position] : nullptr;
}

}  // namespace gputrace
