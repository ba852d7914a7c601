// Compares a number with one time after another, simplest first. Each chance is multiplied by the
// number of times in its group and the groups before it (the Bonferroni correction).

#include <algorithm>
#include <cmath>

#include "launcher/ties/search.h"

namespace gputrace {
namespace {

struct SingleFit {
  Tie tie;
  /// The fit is too weak for a tie, but may be the true time, so it keeps worse fits from winning.
  bool is_weak = false;
};

/// The tie with this time, if its chance, corrected for `tried` times, is within `limit`.
std::optional<SingleFit> compare(const Target& target, const Summary& summary,
                                 Hypothesis hypothesis, double tried, double limit) {
  if (!needs_count(hypothesis)) {
    std::optional<Fit> fit = target.fit(summary, hypothesis);
    if (!fit) return std::nullopt;
    fit->tie.chance = target.chance_of(*fit, hypothesis, tried);
    return fit->tie.chance <= limit ? std::optional(SingleFit{fit->tie}) : std::nullopt;
  }
  // Events give floats, so a double that is made from them has no more digits than a float.
  if (summary.formula.candidate->source != Candidate::Source::cuda_events)
    limit = target.tighten(limit);
  const Count count =
      target.count_for(summary, hypothesis, tried <= limits::times_for_printed_sizes);
  if (!(count.chance * tried <= limit)) return std::nullopt;
  Tie tie = target.tie_with_count(summary, hypothesis,
                                  target.value_for(summary, hypothesis, count.value));
  tie.chance = count.chance * tried;
  return SingleFit{std::move(tie), count.by_ticks * tried > limits::chance_by_ticks};
}

std::optional<Tie> best_of(std::vector<SingleFit> fits) {
  std::ranges::stable_sort(fits, {}, [](const SingleFit& found) { return found.tie.chance; });
  if (fits.empty() || fits.front().is_weak) return std::nullopt;
  Tie& best = fits.front().tie;
  for (const SingleFit& other : fits) {
    if (other.tie.chance <= limits::rival_margin * best.chance)
      best.add_rival(other.tie.summary.formula);
  }
  return std::move(best);
}

/// Groups of times, in the order in which they are tried.
using Groups = std::vector<std::vector<const Summary*>>;

Groups groups_for(const Search& search, Hypothesis hypothesis,
                  std::span<const Tie* const> printed) {
  Groups groups(1);
  std::size_t count = 0;
  for (const Tie* tie : printed) groups.back().push_back(&tie->summary);
  for (Steps family = 0; family < family_count; ++family) {
    count += groups.back().size();
    if (count + search.pool.family(family).size() > 4 * limits::times_for_a_count) break;
    groups.emplace_back();
    for (const Summary& summary : search.pool.family(family)) {
      // A fitted count absorbs any divisor, so divided times need not be tried.
      if (summary.divisor == 1 || !needs_count(hypothesis)) groups.back().push_back(&summary);
    }
  }
  return groups;
}

std::optional<Tie> find_in(const Groups& groups, const Target& target, Hypothesis hypothesis,
                           double limit, Search& search) {
  const double least_chance = target.imprecision() / (needs_count(hypothesis) ? 1 : limits::spread);
  const double later_limit = needs_count(hypothesis) && !target.is_double()
                                 ? limit / limits::stricter_for_later_groups
                                 : limit;
  double tried = 0;
  std::vector<SingleFit> fits;
  // Always try the first three groups, so that a printed time cannot hide a simple formula that
  // fits better.
  for (std::size_t i = 0; i < groups.size() && (i < 3 || fits.empty()); ++i) {
    tried += static_cast<double>(groups[i].size());
    const std::size_t cost = tried <= limits::times_for_printed_sizes ? 100 : 10;
    if (tried > limits::times_for_a_count || tried * least_chance > limit ||
        !search.can_compare(groups[i].size() * cost))
      break;
    for (const Summary* summary : groups[i]) {
      if (auto tie = compare(target, *summary, hypothesis, tried, i < 2 ? limit : later_limit))
        fits.push_back(std::move(*tie));
    }
  }
  return best_of(std::move(fits));
}

}  // namespace

void tie_one_by_one(Search& search, const Series& series, Hypothesis hypothesis,
                    std::span<const Tie* const> printed) {
  std::optional<Groups> groups;
  std::uint32_t tried = 0;
  search.for_each_untied(series, [&](Place place) -> std::optional<Tie> {
    if (tried >= limits::rows_to_probe && !search.ties.has_any(series)) return std::nullopt;
    const Target target(place);
    if (!std::isnormal(target.number().value)) return std::nullopt;
    ++tried;
    if (!groups) groups = groups_for(search, hypothesis, printed);
    return find_in(*groups, target, hypothesis, search.limit_for(place), search);
  });
}

}  // namespace gputrace
