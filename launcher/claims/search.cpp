#include "launcher/claims/search.h"

#include <algorithm>

#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace gputrace {
namespace {

using Basis = Tie::Basis;
using Kind = Meaning::Kind;
using Shape = Candidate::Shape;

/// The greatest scores that are accepted. The last is shared among all unlabelled series.
constexpr double limit_in_context = 0.03;
constexpr double limit_with_unit = 0.01;
constexpr double limit_with_label = 0.002;
constexpr double limit_without_label = 0.0005;
/// A slip is an accusation, and needs more.
constexpr double strictness_for_slips = 0.1;
constexpr double greatest_chance_of_slip = 0.01;
/// Many kinds of count are tried, so one of them fits by chance more often than its own says. This
/// is allowed for wherever the runs were not about to be printed anyway.
constexpr double strictness_for_counts = 8;
constexpr double strictness_for_neighbours = 3;
/// Other runs are a rival if their score is at most this many times the best.
constexpr double rival_margin = 3;
constexpr double greatest_rarity_in_context = 100;
constexpr double greatest_rarity_for_counts = 400;
constexpr double greatest_rarity_for_packages = 20;
constexpr std::size_t most_counted_summaries = 3000;

bool is_slip(Hypothesis hypothesis) {
  return hypothesis == Hypothesis::other_unit || hypothesis == Hypothesis::miscounted;
}

bool has_enough_digits(const Series& series, const Number& number, Standard standard) {
  if (standard == Standard::strict) return number.significant_digits >= (series.unit ? 2 : 3);
  return series.kind != Kind::unknown || (number.significant_digits >= 3 && number.quantum < 1);
}

double greatest_chance_for(const Fitter& fitter, Hypothesis hypothesis) {
  if (is_slip(hypothesis)) return greatest_chance_of_slip;
  if (!needs_count(hypothesis) || !std::isfinite(fitter.number().value))
    return std::numeric_limits<double>::infinity();
  // A number with many digits can show that its count is round, and so has to. One with few cannot.
  return std::max(0.05, 300 * fitter.imprecision());
}

void keep_likeliest(std::vector<const Summary*>& summaries, const Pool& pool) {
  std::vector<std::pair<double, std::size_t>> ranks;
  ranks.reserve(summaries.size());
  for (const Summary* summary : summaries)
    ranks.emplace_back(pool.rarity_of(*summary, {}), ranks.size());
  std::ranges::partial_sort(ranks, ranks.begin() + most_counted_summaries);
  std::vector<const Summary*> kept(most_counted_summaries);
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = summaries[ranks[i].second];
  summaries = std::move(kept);
}

/// The more summaries are tried, the sooner one of them gives a round count.
double strictness_among(std::span<const Summary* const> summaries, const Label& label,
                        const Pool& pool) {
  double tried = 0;
  for (const Summary* summary : summaries) tried += 1 / pool.rarity_of(*summary, label);
  return strictness_for_counts * std::max(1.0, tried / 2);
}

/// Whether a tie that rests on its context may be the ground for an error.
bool can_accuse(const Tie& tie, const Fitter& fitter, Hypothesis hypothesis, bool is_expected) {
  // A rate makes a round count with nearly any time that is cut to a round number.
  const bool is_guess = hypothesis == Hypothesis::rate && std::isfinite(fitter.number().value) &&
                        tie.summary.rarity > 1 && tie.chance * tie.summary.rarity > limit_with_unit;
  return !is_guess && (is_expected || (hypothesis == Hypothesis::rate && tie.summary.rarity == 1));
}

/// A package has so many timers that a slip, or an odd choice of runs, fits one of them by chance.
bool is_far_fetched(const Summary& summary, Hypothesis hypothesis, Standard standard) {
  return summary.formula.candidate->shape == Shape::package_timer &&
         (is_slip(hypothesis) ||
          (standard == Standard::in_context && summary.rarity > greatest_rarity_for_packages));
}

/// Whether a verdict on one could differ from that on the other. Only a first run is often unlike
/// its neighbours.
bool differ(const Formula& a, const Formula& b) {
  // The least of all the runs is the least of any part that holds it, too.
  if (b.statistic == Statistic::quantile && b.position == 0 && a.candidate == b.candidate &&
      a.first >= b.first && a.last <= b.last)
    return false;
  return a.candidate != b.candidate || a.last <= b.first || b.last <= a.first ||
         (a.first == 0) != (b.first == 0);
}

struct Scored {
  Tie tie;
  double score = 0;
};

std::optional<Tie> best_of(std::vector<Scored> fits) {
  if (fits.empty()) return std::nullopt;
  std::ranges::stable_sort(fits, {}, &Scored::score);
  Scored& best = fits.front();
  const auto rival = std::ranges::find_if(fits, [&](const Scored& other) {
    return differ(other.tie.summary.formula, best.tie.summary.formula);
  });
  if (rival != fits.end() && rival->score <= rival_margin * best.score)
    best.tie.rival = rival->tie.summary.formula;
  return best.tie;
}

}  // namespace

Search::Search(const Pool& pool, const TiedSoFar& tied, const std::deque<Series>& output)
    : pool_(pool),
      tied_(tied),
      unlabelled_series_(
          static_cast<double>(std::ranges::count(output, Kind::unknown, &Series::kind))) {}

double Search::limit_for(const Series& series, Standard standard) const {
  if (standard == Standard::in_context)
    return series.kind == Kind::unknown ? limit_without_label / 5 : limit_in_context;
  if (series.kind == Kind::unknown) return limit_without_label / unlabelled_series_;
  return series.unit && !series.label.is_setting ? limit_with_unit : limit_with_label;
}

std::vector<const Summary*> Search::summaries_for(const Fitter& fitter, Hypothesis hypothesis,
                                                  Standard standard,
                                                  const TiedSoFar::Surroundings& around,
                                                  std::deque<Summary>& own) const {
  std::vector<const Summary*> found;
  const bool has_windows = hypothesis <= Hypothesis::other_unit;
  if (has_windows) pool_.add_near(fitter.windows(hypothesis), found);
  if (has_windows && standard == Standard::strict) return found;
  if (around.next) {
    const Candidate& candidate = *around.next->candidate;
    own.push_back(summary_of(candidate, around.next->first, candidate.size() > 1 ? 6 : 1));
  }
  for (const TiedSoFar::Entry* entry : around.near) {
    if (hypothesis == Hypothesis::rate && !entry->tie.is_sum())
      own.emplace_back(entry->tie.summary).rarity = 1;
  }
  for (const Summary& summary : own) found.push_back(&summary);
  for (const Candidate* candidate : pool_.candidates()) {
    const Shape least_likely = hypothesis == Hypothesis::rate ? Shape::possible : Shape::user_reads;
    if (candidate->shape > (standard == Standard::strict ? least_likely : Shape::cpu_timer))
      continue;
    pool_.add_likely(*candidate,
                     has_windows ? greatest_rarity_in_context : greatest_rarity_for_counts, found);
  }
  if (needs_count(hypothesis)) {
    std::erase_if(
        found, [](const Summary* summary) { return summary->divisor > 1 && summary->rarity > 1; });
    if (found.size() > most_counted_summaries) keep_likeliest(found, pool_);
  }
  return found;
}

double Search::rarity_at(const Summary& summary, const Series& series, double weight,
                         Standard standard, double strictness) const {
  const double rarity = pool_.rarity_of(summary, series.label);
  if (standard == Standard::strict) return rarity * strictness;
  if (is_expected(summary.formula, weight)) return rarity;
  // A time that was printed just before is one guess, and not one of many.
  const bool is_neighbour = summary.rarity == 1 && weight == TiedSoFar::near_line;
  return rarity * (is_neighbour ? std::min(strictness, strictness_for_neighbours) : strictness);
}

bool Search::is_expected(const Formula& runs, double weight) const {
  return weight <= TiedSoFar::next_in_turn ||
         (weight == TiedSoFar::unprinted_timer && !tied_.is_printed(runs.candidate->whole()));
}

double Search::limit_for_one(const Series& series, Hypothesis hypothesis, Standard standard) const {
  const double limit = limit_for(series, standard);
  if (standard == Standard::strict)
    return limit * (is_slip(hypothesis) ? strictness_for_slips : 1) / series.size();
  return hypothesis == Hypothesis::as_printed && series.kind != Kind::unknown
             ? limit
             : limit / series.size();
}

std::optional<Tie> Search::for_number(Place place, Hypothesis hypothesis, Standard standard) const {
  const Series& series = *place.series;
  const Fitter fitter(series, place.position);
  const bool is_strict = standard == Standard::strict;
  if (!has_enough_digits(series, fitter.number(), standard) || (!is_strict && series.may_be_data()))
    return std::nullopt;
  const bool is_lookup = is_strict && hypothesis <= Hypothesis::other_unit;
  TiedSoFar::Surroundings around =
      is_lookup ? TiedSoFar::Surroundings{} : tied_.surroundings_of(place);
  std::deque<Summary> own;
  const std::vector<const Summary*> summaries =
      summaries_for(fitter, hypothesis, standard, around, own);
  if (summaries.empty()) return std::nullopt;
  if (is_lookup) around = tied_.surroundings_of(place);

  const double limit = limit_for_one(series, hypothesis, standard);
  const double greatest_chance = greatest_chance_for(fitter, hypothesis);
  const double strictness =
      needs_count(hypothesis) ? strictness_among(summaries, series.label, pool_) : 1;
  std::vector<Scored> fits;
  double best = std::numeric_limits<double>::infinity();
  for (const Summary* summary : summaries) {
    if (is_far_fetched(*summary, hypothesis, standard)) continue;
    const double weight = tied_.weight_of(summary->formula, around);
    const double rarity = rarity_at(*summary, series, weight, standard, strictness);
    const double most =
        std::min(is_strict ? limit : limit / weight, rival_margin * best / weight) / rarity;
    std::optional<Tie> tie = fitter.fit(*summary, hypothesis, std::min(most, greatest_chance));
    if (!tie || (!is_strict && tie->slip != Slip::none &&
                 !can_accuse(*tie, fitter, hypothesis,
                             is_expected(summary->formula, weight) ||
                                 (weight == TiedSoFar::near_line && series.label.is_per_item &&
                                  tie->slip == Slip::cut))))
      continue;
    tie->basis = is_strict ? Basis::arithmetic : Basis::elimination;
    const double score = tie->chance * rarity * weight;
    best = std::min(best, score);
    fits.push_back({std::move(*tie), score});
  }
  return best_of(std::move(fits));
}

std::vector<Tie> Search::for_series(const Series& series, Hypothesis hypothesis,
                                    Standard standard) {
  if (series.size() < 2) return {};
  const bool is_strict = standard == Standard::strict;
  const double limit = limit_for(series, standard) *
                       (is_slip(hypothesis) ? strictness_for_slips : 1) /
                       (is_strict && needs_count(hypothesis) ? strictness_for_counts : 1);
  const TiedSoFar::Surroundings around = tied_.surroundings_of({&series, 0});
  const bool is_plain = is_strict && hypothesis == Hypothesis::as_printed;
  SeriesFit best;
  for (const Candidate* candidate : pool_.candidates()) {
    if (candidate->size() < series.size()) continue;
    if (!is_plain && candidate->shape > Shape::user_reads &&
        !(candidate->is_running_total && is_strict))
      continue;
    const double weight = tied_.weight_of({candidate, 0, candidate->size()}, around);
    std::optional<SeriesFit> fit =
        in_order_.fit(series, *candidate, hypothesis,
                      std::min(limit / (is_strict ? 1 : weight), best.chance / weight));
    if (!fit || is_far_fetched(fit->ties.front().summary, hypothesis, standard)) continue;
    fit->chance *= weight;
    best = std::move(*fit);
  }
  for (Tie& tie : best.ties) tie.basis = is_strict ? Basis::arithmetic : Basis::elimination;
  return std::move(best.ties);
}

std::vector<Tie> Search::among_neighbours(const Series& series, Standard standard,
                                          bool looks_around) const {
  const bool is_strict = standard == Standard::strict;
  std::multimap<double, std::vector<Tie>> fits;
  for (const TiedSoFar::Entry* entry :
       tied_.in_lines(series.numbers.front().line, looks_around ? 3 : 0, looks_around ? 1 : 0)) {
    const Series& times = *entry->place.series;
    if (!entry->is_explained_time() || times.size() != series.size() || entry->place.position != 0)
      continue;
    std::optional<SeriesFit> fit = fit_rows(series, Hypothesis::rate, [&](std::uint32_t i) {
      const Tie* const tie = tied_.at({&times, i});
      return tie != nullptr ? std::optional(tie->summary) : std::nullopt;
    });
    if (!fit || (is_strict && fit->chance > limit_with_unit / 2)) continue;
    for (std::uint32_t i = 0; i < series.size(); ++i) {
      Tie& tie = fit->ties[i];
      tie.basis = is_strict ? Basis::arithmetic : Basis::neighbour;
      tie.parts = tied_.at({&times, i})->parts;
      tie.terms = tied_.at({&times, i})->terms;
      tie.rival = tied_.at({&times, i})->rival;
    }
    fits.emplace(fit->chance, std::move(fit->ties));
  }
  if (fits.empty()) return {};
  auto& [chance, best] = *fits.begin();
  if (const auto second = std::next(fits.begin());
      second != fits.end() && second->first <= rival_margin * chance) {
    for (std::uint32_t i = 0; i < series.size(); ++i)
      best[i].rival = second->second[i].summary.formula;
  }
  return std::move(best);
}

}  // namespace gputrace
