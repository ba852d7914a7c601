// Ties a total to the printed times that it adds up. Every choice among the nearest few is tried,
// and counted.

#include <algorithm>
#include <bit>

#include "launcher/ties/search.h"

namespace gputrace {
namespace {

/// Whether two terms are the same time. A time that is printed twice must not be added twice.
bool has_a_repeat(std::span<const Term> terms) {
  const auto runs_of = [](const Term& term) { return term.summary.formula; };
  return std::ranges::any_of(terms, [&](const Term& term) {
    return std::ranges::count(terms, runs_of(term), runs_of) > 1;
  });
}

std::optional<Tie> sum_among(std::span<const Ties::Entry* const> parts, const Target& target,
                             double limit) {
  // Sums of consecutive times count as tried first, and then the other subsets.
  const auto count = static_cast<double>(parts.size());
  std::optional<Tie> best;
  for (unsigned chosen = 1U << parts.size(); chosen-- > 1;) {
    std::vector<Term> terms;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if ((chosen >> i & 1U) != 0) terms.push_back({parts[i]->tie.summary, &parts[i]->tie});
    }
    if (terms.size() < 2 || has_a_repeat(terms)) continue;
    const bool are_in_a_row = std::has_single_bit((chosen >> std::countr_zero(chosen)) + 1);
    // With so many subsets, one would match a constant with few digits by chance.
    if (!are_in_a_row && target.number().quantum > 0 && target.basis() == Basis::value) continue;
    const double tried = are_in_a_row ? count * (count - 1) / 2 : 1U << parts.size();
    std::optional<Fit> fit = target.fit(sum_of(std::move(terms)), Hypothesis::as_printed);
    if (!fit || fit->tie.mistake != Mistake::none) continue;
    fit->tie.chance = target.chance_of(*fit, Hypothesis::as_printed, tried);
    if (fit->tie.chance < (best ? best->chance : limit)) best = std::move(fit->tie);
  }
  return best;
}

}  // namespace

void tie_sums(Search& search) {
  std::vector<const Ties::Entry*> times;
  for (const Ties::Entry& entry : search.ties.entries()) times.push_back(&entry);
  const auto order_of = [](const Ties::Entry* entry) { return entry->place.order(); };
  std::ranges::sort(times, {}, order_of);
  const std::size_t count = std::min(times.size(), limits::summands);
  for (const Series& series : search.output) {
    if (series.kind == Meaning::Kind::rate || series.ratio != Meaning::Ratio::none || count < 2)
      continue;
    std::uint32_t tried = 0;
    search.for_each_untied(series, [&](Place place) -> std::optional<Tie> {
      const bool is_worth_trying =
          (series.kind == Meaning::Kind::duration || place.number().seen) &&
          (tried++ < limits::rows_to_probe || search.ties.has_any(series));
      if (!is_worth_trying || !search.can_compare(std::size_t{4} << count)) return std::nullopt;
      // A total is usually printed after its parts, but may come before them.
      const auto next = static_cast<std::size_t>(
          std::ranges::lower_bound(times, place.order(), {}, order_of) - times.begin());
      const Target target(place);
      for (const std::size_t first :
           std::set{next - std::min(next, count), std::min(next, times.size() - count)}) {
        if (auto tie = sum_among(std::span(times).subspan(first, count), target,
                                 target.tighten(search.limit_for(place)) / 2))
          return tie;
      }
      return std::nullopt;
    });
  }
}

}  // namespace gputrace
