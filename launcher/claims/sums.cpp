#include "launcher/claims/sums.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "launcher/claims/fit.h"

namespace gputrace {
namespace {

constexpr std::size_t most_summands = 8;
constexpr double limit_for_sums = 0.01;

struct Sum {
  Tie tie;
  /// A bit for each summand that is in it.
  unsigned chosen = 0;
};

std::vector<Summary> chosen_of(std::span<const Summary> summands, unsigned chosen) {
  std::vector<Summary> some;
  for (std::size_t i = 0; i < summands.size(); ++i) {
    if ((chosen >> i & 1U) != 0) some.push_back(summands[i]);
  }
  return some;
}

Summary sum_of(std::span<const Summary> summands) {
  Summary sum{summands.back().formula};
  for (const Summary& summand : summands) {
    sum.uncut_ms = sum.milliseconds += summand.milliseconds;
    sum.from_doubles_ms += summand.from_doubles_ms;
  }
  return sum;
}

/// The likeliest choice of two or more. Those in a row are likelier than others.
std::optional<Sum> best_sum(Place place, std::span<const Summary> summands, double limit) {
  const Fitter fitter(*place.series, place.position);
  std::optional<Sum> best;
  for (unsigned chosen = 1; chosen < 1U << summands.size(); ++chosen) {
    if (std::has_single_bit(chosen)) continue;
    const Summary sum = sum_of(chosen_of(summands, chosen));
    const bool are_in_a_row = std::has_single_bit((chosen >> std::countr_zero(chosen)) + 1);
    const double rarity =
        static_cast<double>(summands.size()) * (are_in_a_row ? 1 : 10) / std::popcount(chosen);
    if (auto tie = fitter.fit(sum, Hypothesis::as_printed, limit / rarity);
        tie && tie->slip == Slip::none) {
      limit = tie->chance * rarity;
      best = {std::move(*tie), chosen};
    }
  }
  return best;
}

std::optional<Tie> sum_of_printed(Place place, const TiedSoFar& tied) {
  std::vector<const TiedSoFar::Entry*> near =
      tied.in_lines(place.number().line, most_summands + 2, most_summands);
  std::erase_if(near, [](const TiedSoFar::Entry* entry) {
    return !entry->is_explained_time() || entry->tie.is_sum();
  });
  const auto after = std::ranges::upper_bound(
      near, place.order(), {}, [](const auto* entry) { return entry->place.order(); });
  near.erase(near.begin(), after - std::min<std::ptrdiff_t>(after - near.begin(), most_summands));
  near.resize(std::min(near.size(), most_summands));
  std::vector<Summary> summands(near.size());
  std::ranges::transform(near, summands.begin(),
                         [](const auto* entry) { return entry->tie.summary; });
  std::optional<Sum> sum =
      best_sum(place, summands, limit_for_sums * (place.series->label.is_total ? 3 : 1));
  if (!sum) return std::nullopt;
  for (std::size_t i = 0; i < near.size(); ++i) {
    if ((sum->chosen >> i & 1U) != 0) sum->tie.parts.push_back(&near[i]->tie);
  }
  return sum->tie;
}

std::optional<Tie> sum_of_unprinted(Place place, const TiedSoFar& tied, Statistic statistic) {
  std::vector<Summary> summands;
  for (const Candidate* timer : tied.likely()) {
    if (tied.is_printed(*timer) || timer->shape != Candidate::Shape::gpu_timer) continue;
    if (const auto all = Summarizer(*timer).apply({.statistic = statistic}, 0, timer->size()))
      summands.push_back(*all);
  }
  // Of many timers, as when one helper is called from everywhere, only the sum of all is tried.
  if (summands.size() > most_summands) {
    std::optional<Tie> tie = Fitter(*place.series, place.position)
                                 .fit(sum_of(summands), Hypothesis::as_printed, limit_for_sums / 2);
    if (tie) tie->terms = std::move(summands);
    return tie;
  }
  std::optional<Sum> sum = best_sum(place, summands, limit_for_sums / 2);
  if (!sum) return std::nullopt;
  sum->tie.terms = chosen_of(summands, sum->chosen);
  return sum->tie;
}

}  // namespace

std::optional<Tie> find_sum(Place place, const TiedSoFar& tied) {
  std::optional<Tie> tie = sum_of_printed(place, tied);
  for (const Statistic statistic : {Statistic::sum, Statistic::mean}) {
    if (!tie) tie = sum_of_unprinted(place, tied, statistic);
  }
  return tie;
}

}  // namespace gputrace
