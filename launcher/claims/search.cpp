#include "launcher/claims/search.h"

#include <algorithm>
#include <bit>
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
/// Other runs are a rival if their score is at most this many times the best.
constexpr double rival_margin = 3;
constexpr double greatest_rarity_in_context = 100;
constexpr double greatest_rarity_for_counts = 400;
constexpr std::size_t most_counted_summaries = 3000;

bool is_slip(Hypothesis hypothesis) {
  return hypothesis == Hypothesis::other_unit || hypothesis == Hypothesis::miscounted;
}

/// A number with many digits can show that its count is round, and so has to. One with few cannot.
double least_roundness(const Fitter& fitter) { return std::max(0.05, 300 * fitter.imprecision()); }

/// Whether a verdict on one could differ from that on the other. Only a first run is often unlike
/// its neighbours.
bool differ(const Formula& a, const Formula& b) {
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

bool is_plain_duration(const TiedSoFar::Entry* entry) {
  return entry->place.series->kind != Kind::rate && entry->tie.basis != Basis::presumed;
}

}  // namespace

Search::Search(const Pool& pool, const TiedSoFar& tied, const std::deque<Series>& output)
    : pool_(pool),
      tied_(tied),
      unlabelled_series_(
          static_cast<double>(std::ranges::count(output, Kind::unknown, &Series::kind))) {}

double Search::limit_for(const Series& series, Standard standard) const {
  if (standard == Standard::in_context) return limit_in_context;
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
    const double ms = candidate.samples[around.next->first].milliseconds;
    own.push_back({*around.next, 1, ms, ms, candidate.size() > 1 ? 6.0 : 1.0});
  }
  for (const TiedSoFar::Entry* entry : around.near) {
    if (hypothesis == Hypothesis::rate && entry->tie.parts.empty())
      own.emplace_back(entry->tie.summary).rarity = 1;
  }
  for (const Summary& summary : own) found.push_back(&summary);
  for (const Candidate* candidate : pool_.candidates()) {
    if (candidate->shape > (standard == Standard::strict ? Shape::user_reads : Shape::cpu_timer))
      continue;
    pool_.add_likely(*candidate,
                     has_windows ? greatest_rarity_in_context : greatest_rarity_for_counts, found);
  }
  if (needs_count(hypothesis)) {
    std::erase_if(
        found, [](const Summary* summary) { return summary->divisor > 1 && summary->rarity > 1; });
    std::ranges::stable_sort(found, {}, &Summary::rarity);
    found.resize(std::min(found.size(), most_counted_summaries));
  }
  return found;
}

std::optional<Tie> Search::for_number(Place place, Hypothesis hypothesis, Standard standard) const {
  const Series& series = *place.series;
  const Fitter fitter(series, place.position);
  const bool is_strict = standard == Standard::strict;
  if (is_strict && fitter.number().significant_digits < (series.unit ? 2 : 3)) return std::nullopt;
  const bool is_lookup = is_strict && hypothesis <= Hypothesis::other_unit;
  TiedSoFar::Surroundings around =
      is_lookup ? TiedSoFar::Surroundings{} : tied_.surroundings_of(place);
  std::deque<Summary> own;
  const std::vector<const Summary*> summaries =
      summaries_for(fitter, hypothesis, standard, around, own);
  if (summaries.empty()) return std::nullopt;
  if (is_lookup) around = tied_.surroundings_of(place);

  double limit = limit_for(series, standard);
  if (is_strict) limit *= (is_slip(hypothesis) ? strictness_for_slips : 1) / series.size();
  if (!is_strict && needs_count(hypothesis)) limit /= series.size();
  // The more summaries are tried, the sooner one of them gives a round count.
  double tried = 0;
  for (const Summary* summary : summaries)
    tried += needs_count(hypothesis) ? 1 / pool_.rarity_of(*summary, series.label) : 0;
  const double strictness =
      needs_count(hypothesis) ? strictness_for_counts * std::max(1.0, tried / 2) : 1;
  std::vector<Scored> fits;
  double best = std::numeric_limits<double>::infinity();
  for (const Summary* summary : summaries) {
    const double weight = tied_.weight_of(summary->formula, around);
    const bool is_expected =
        !is_strict && (weight <= TiedSoFar::next_in_turn ||
                       (weight == TiedSoFar::unprinted_timer &&
                        !tied_.is_printed(summary->formula.candidate->whole())));
    const double rarity =
        pool_.rarity_of(*summary, series.label) *
        (is_expected ? 1
                     : (summary->rarity == 1 && weight == TiedSoFar::near_line && !is_strict
                            ? std::min(strictness, 3.0)
                            : strictness));
    double most = std::min(limit / (is_strict ? 1 : weight), rival_margin * best / weight) / rarity;
    if (needs_count(hypothesis) && std::isfinite(fitter.number().value))
      most = std::min(most, least_roundness(fitter));
    if (is_slip(hypothesis)) most = std::min(most, greatest_chance_of_slip);
    std::optional<Tie> tie = fitter.fit(*summary, hypothesis, most);
    if (!tie) continue;
    const bool stands_alone = tie->chance * rarity <= limit_with_unit;
    if (hypothesis == Hypothesis::rate && tie->slip == Slip::cut && !stands_alone &&
        std::isfinite(fitter.number().value) && summary->rarity > 1)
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
    if (!fit) continue;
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
    if (!is_plain_duration(entry) || times.size() != series.size() || entry->place.position != 0)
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

std::optional<Tie> Search::for_sum(Place place) const {
  constexpr std::size_t most_parts = 8;
  std::vector<const TiedSoFar::Entry*> near =
      tied_.in_lines(place.number().line, most_parts + 2, most_parts);
  std::erase_if(near, [](const TiedSoFar::Entry* entry) {
    return !is_plain_duration(entry) || !entry->tie.parts.empty();
  });
  const auto after = std::ranges::upper_bound(
      near, place.order(), {}, [](const auto* entry) { return entry->place.order(); });
  near.erase(near.begin(), after - std::min<std::ptrdiff_t>(after - near.begin(), most_parts));
  near.resize(std::min(near.size(), most_parts));

  const Fitter fitter(*place.series, place.position);
  std::optional<Tie> best;
  double limit = limit_with_unit * (place.series->label.is_total ? 3 : 1);
  for (unsigned chosen = 1; chosen < 1U << near.size(); ++chosen) {
    if (std::has_single_bit(chosen)) continue;
    Summary sum;
    std::vector<const Tie*> parts;
    for (std::size_t i = 0; i < near.size(); ++i) {
      if ((chosen >> i & 1U) == 0) continue;
      parts.push_back(&near[i]->tie);
      sum.formula = parts.back()->summary.formula;
      sum.uncut_ms = sum.milliseconds += parts.back()->summary.milliseconds;
    }
    const bool are_in_a_row = std::has_single_bit((chosen >> std::countr_zero(chosen)) + 1);
    const double rarity = static_cast<double>(near.size()) * (are_in_a_row ? 1 : 10) /
                          static_cast<double>(parts.size());
    if (auto tie = fitter.fit(sum, Hypothesis::as_printed, limit / rarity);
        tie && tie->slip == Slip::none) {
      limit = tie->chance * rarity;
      best = std::move(tie);
      best->parts = std::move(parts);
    }
  }
  return best;
}

std::optional<Tie> Search::presume(Place place) const {
  const Series& series = *place.series;
  const bool is_rate = series.kind == Kind::rate;
  const TiedSoFar::Surroundings around = tied_.surroundings_of(place);
  std::vector<const Candidate*> left;
  std::ranges::copy_if(tied_.likely(), std::back_inserter(left),
                       [&](const Candidate* one) { return !tied_.is_printed(*one); });

  // After a read that failed, the variable may hold anything.
  std::optional<Formula> runs;
  for (const TiedSoFar::Entry* entry : around.near) {
    const Formula& formula = entry->tie.summary.formula;
    const bool has_no_value =
        formula.candidate->has_failed_reads || entry->tie.summary.milliseconds == 0;
    const bool is_beside = entry->place.number().line == around.line;
    if ((is_beside && (is_rate || has_no_value)) ||
        (is_rate && has_no_value && entry->place.order() < place.order()))
      runs = formula;
  }
  const Candidate* sole =
      left.size() == 1 && (is_rate || series.label.is_per_item) ? left.front() : nullptr;
  if (around.next && around.next->candidate->has_failed_reads) sole = around.next->candidate;
  if (!runs && sole != nullptr) {
    const bool is_one_each = series.size() == sole->size();
    runs = Formula{sole, is_one_each ? place.position : 0,
                   is_one_each ? place.position + 1 : sole->size(),
                   series.label.statistic == Statistic::sum ? Statistic::sum : Statistic::mean};
  }
  if (!runs) return std::nullopt;

  std::vector<double> values;
  for (std::uint32_t i = runs->first; i < runs->last; ++i)
    values.push_back(runs->candidate->samples[i].milliseconds);
  const double ms = runs->of(values);
  const double value = std::abs(Fitter(series, place.position).number().value);
  Tie tie{.summary = {*runs, 1, ms, ms},
          .scale = is_rate ? value * ms : value / ms,
          .basis = Basis::presumed};
  if (runs->candidate->has_failed_reads) {
    const double launches = series.label.is_per_item && runs->candidate->size() == 1
                                ? std::max(1U, counts_in(*runs->candidate, 0)[2])
                                : 1;
    tie.scale = is_rate || !series.unit ? std::numeric_limits<double>::quiet_NaN()
                                        : 1 / (series.unit->milliseconds * launches);
  }
  return tie;
}

}  // namespace gputrace
