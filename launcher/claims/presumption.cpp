#include "launcher/claims/presumption.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "launcher/claims/fit.h"

namespace gputrace {
namespace {

/// A rate comes from the time in its line. After a read that failed, any number may be garbage.
std::optional<Formula> runs_of_neighbour(Place place, const TiedSoFar::Surroundings& around) {
  const bool is_rate = place.series->kind == Meaning::Kind::rate;
  std::optional<Formula> runs;
  for (const TiedSoFar::Entry* entry : around.near) {
    const Summary& summary = entry->tie.summary;
    const bool has_no_value =
        summary.formula.candidate->has_failed_reads || summary.milliseconds == 0;
    const bool is_beside = entry->place.number().line == around.line;
    const bool is_after = entry->place.order() < place.order();
    if (is_beside ? is_rate || has_no_value : is_rate && has_no_value && is_after)
      runs = summary.formula;
  }
  return runs;
}

/// The next timer if its read failed, or else the only one that is not printed. That explains a
/// number only if an unknown count is in it.
std::optional<Formula> runs_left(Place place, const TiedSoFar::Surroundings& around,
                                 const TiedSoFar& tied) {
  const Series& series = *place.series;
  const auto is_left = [&](const Candidate* one) { return !tied.is_printed(*one); };
  const bool has_count = series.kind == Meaning::Kind::rate || series.label.is_per_item;
  const Candidate* timer = nullptr;
  if (has_count && std::ranges::count_if(tied.likely(), is_left) == 1)
    timer = *std::ranges::find_if(tied.likely(), is_left);
  if (around.next && around.next->candidate->has_failed_reads) timer = around.next->candidate;
  if (timer == nullptr) return std::nullopt;
  if (series.size() == timer->size()) return Formula{timer, place.position, place.position + 1};
  return Formula{timer, 0, timer->size(),
                 series.label.statistic == Statistic::sum ? Statistic::sum : Statistic::mean};
}

}  // namespace

std::optional<Tie> presume_tie(Place place, const TiedSoFar& tied) {
  if (place.series->may_be_data()) return std::nullopt;
  const TiedSoFar::Surroundings around = tied.surroundings_of(place);
  std::optional<Formula> runs = runs_of_neighbour(place, around);
  if (!runs) runs = runs_left(place, around, tied);
  if (!runs) return std::nullopt;

  const Series& series = *place.series;
  const Candidate& timer = *runs->candidate;
  const bool is_rate = series.kind == Meaning::Kind::rate;
  std::vector<double> values;
  for (std::uint32_t i = runs->first; i < runs->last; ++i)
    values.push_back(timer.samples[i].milliseconds);
  const double ms = runs->of(values);
  const double value = std::abs(Fitter(series, place.position).number().value);
  Tie tie{.summary = {*runs, 1, ms, ms},
          .scale = is_rate ? value * ms : value / ms,
          .basis = Tie::Basis::presumed};
  if (timer.has_failed_reads) {
    const double launches =
        series.label.is_per_item && timer.size() == 1 ? std::max(1U, counts_in(timer, 0)[2]) : 1;
    tie.scale = is_rate || !series.unit ? std::numeric_limits<double>::quiet_NaN()
                                        : 1 / (series.unit->milliseconds * launches);
  }
  return tie;
}

}  // namespace gputrace
