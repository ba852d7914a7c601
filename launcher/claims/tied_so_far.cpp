#include "launcher/claims/tied_so_far.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gputrace {
namespace {

constexpr std::uint32_t near_lines = 3;
/// How far back the number before is looked for.
constexpr std::uint32_t far_lines = 100;

bool overlap(const Formula& a, const Formula& b) {
  return a.candidate == b.candidate && a.first < b.last && b.first < a.last;
}

/// Whether the runs start at this sample of the whole candidate, or after some warm-ups from there.
bool leads_to(std::uint32_t next, const Formula& runs) {
  const Candidate& candidate = *runs.candidate;
  if (candidate.parent != nullptr) return std::ranges::binary_search(candidate.positions, next);
  return runs.first >= next && (runs.first - next < runs.size() || runs.last == candidate.size());
}

}  // namespace

void TiedSoFar::add(Place place, Tie tie) {
  const std::uint32_t line = place.number().line;
  if (line >= last_in_line_.size()) last_in_line_.resize(line + 1);
  const Entry& entry = entries_.emplace_back(Entry{place, std::move(tie), last_in_line_[line]});
  last_in_line_[line] = &entry;
  std::vector<const Entry*>& own = by_series_[place.series];
  own.resize(place.series->size());
  own[place.position] = &entry;
  mark_printed(entry.tie.summary.formula);
  for (const Summary& term : entry.tie.terms) mark_printed(term.formula);
}

void TiedSoFar::mark_printed(const Formula& formula) {
  const Candidate& whole = formula.candidate->whole();
  std::vector<bool>& printed = printed_[&whole];
  printed.resize(whole.size());
  for (std::uint32_t i = formula.first; i < formula.last; ++i)
    printed[formula.candidate->position_in_whole(i)] = true;
}

const Tie* TiedSoFar::at(Place place) const {
  const auto own = by_series_.find(place.series);
  return own != by_series_.end() && own->second[place.position] != nullptr
             ? &own->second[place.position]->tie
             : nullptr;
}

std::vector<const TiedSoFar::Entry*> TiedSoFar::in_lines(std::uint32_t line, std::uint32_t before,
                                                         std::uint32_t after) const {
  std::vector<const Entry*> found;
  for (std::uint32_t i = line - std::min(line, before);
       i <= line + after && i < last_in_line_.size(); ++i) {
    for (const Entry* entry = last_in_line_[i]; entry != nullptr; entry = entry->previous)
      found.push_back(entry);
  }
  std::ranges::sort(found, {}, [](const Entry* entry) { return entry->place.order(); });
  return found;
}

void TiedSoFar::set_likely(std::vector<const Candidate*> likely) {
  likely_ = std::move(likely);
  is_likely_ = {likely_.begin(), likely_.end()};
}

bool TiedSoFar::is_printed(const Candidate& candidate, std::uint32_t sample) const {
  const auto printed = printed_.find(&candidate);
  return printed != printed_.end() && printed->second[sample];
}

TiedSoFar::Surroundings TiedSoFar::surroundings_of(Place place) const {
  const std::uint32_t line = place.number().line;
  Surroundings around{line, in_lines(line, near_lines, near_lines)};
  Nanos since = 0;
  for (std::uint32_t back = 0; since == 0 && back <= std::min(line, far_lines); ++back) {
    for (const Entry* entry : in_lines(line - back, 0, 0)) {
      const Formula& formula = entry->tie.summary.formula;
      if (entry->place.order() < place.order()) since = formula.candidate->time_of(formula.first);
    }
  }
  // A number that is printed at the end may follow a total, and so be earlier than the last.
  for (const Nanos from : {since, Nanos{0}}) {
    Nanos earliest = never;
    for (const Candidate* candidate : likely_) {
      const auto samples = std::views::iota(0U, candidate->size());
      std::uint32_t next = *std::ranges::lower_bound(
          samples, from, {}, [&](std::uint32_t i) { return candidate->time_of(i); });
      const std::uint32_t end = std::min(candidate->size(), next + 1000);
      while (next < end && is_printed(*candidate, next)) ++next;
      if (next == end || candidate->time_of(next) >= earliest ||
          (from == 0 && is_printed(*candidate)))
        continue;
      earliest = candidate->time_of(next);
      around.next = Formula{candidate, next, next + 1};
    }
    if (around.next) break;
  }
  return around;
}

double TiedSoFar::weight_of(const Formula& runs, const Surroundings& around) const {
  double weight = 1;
  for (const Entry* entry : around.near) {
    if (overlap(entry->tie.summary.formula, runs))
      weight = std::min(weight, entry->place.number().line == around.line ? same_line : near_line);
  }
  const Candidate& candidate = *runs.candidate;
  const Candidate& whole = candidate.whole();
  if (is_printed(whole, candidate.position_in_whole(runs.last - 1))) return weight;
  if (!is_likely_.contains(&whole))
    return std::min(weight, whole.shape <= Candidate::Shape::cpu_timer ? unprinted_shape : 1);
  const bool is_next =
      around.next && around.next->candidate == &whole && leads_to(around.next->first, runs);
  return std::min(weight, is_next ? next_in_turn : unprinted_timer);
}

}  // namespace gputrace
