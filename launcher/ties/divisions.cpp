#include "launcher/ties/divisions.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "launcher/output/full_values.h"

namespace gputrace {
namespace {

constexpr std::array powers_of_1000{1.0, 1e3, 1e-3, 1e6, 1e-6, 1e9, 1e-9, 1e12, 1e-12};
/// A longer chain is a loop that goes on dividing.
constexpr std::size_t longest_chain = 6;

bool is_whole(double value) {
  return value > 0.5 && std::abs(value - std::round(value)) <= 1e-5 * value;
}

/// Whether the series' label allows it to be this quantity, whose full value is `value`.
bool can_be(const Series& series, const Tie& time, bool has_odd_count, double value) {
  using Kind = Meaning::Kind;
  if (time.is_rate)
    return series.kind == Kind::rate || (series.kind == Kind::unknown && !has_odd_count);
  // For a time per item, the implied number of items must be whole in the printed unit.
  return series.kind == Kind::duration && series.unit &&
         is_whole(time.summary.milliseconds * time.summary.divisor /
                  (value * series.unit->milliseconds));
}

}  // namespace

Divisions::Divisions(Search& search) : search_(search) {
  for (const trace::SeenValue& seen : search.values) {
    if (seen.use == trace::ValueUse::divided) follow(seen);
  }
  const auto values = std::views::keys(quotients_);
  coverage_ = ValueSet(std::vector<double>(values.begin(), values.end()));
}

std::optional<Divisions::Quantity> Divisions::quantity_of(double value,
                                                          const trace::SeenValue& use) {
  value = std::abs(value);
  if (!std::isnormal(value)) return std::nullopt;
  // A constant is looked up only once. Other values are looked up at each use, since a later run
  // may equal them.
  const std::optional<Tie> tie = no_times_.contains(value) && number_of_float(value).quantum > 0
                                     ? std::nullopt
                                     : look_up(search_.pool, Target(value, use.time),
                                               Hypothesis::as_printed, limits::chance_of_tie);
  if (tie) {
    if (tie->chance < limits::chance_of_use)
      uses_.try_emplace(&tie->summary.formula.candidate->whole(), &use);
    return Quantity{*tie};
  }
  no_times_.insert(value);
  for (const double power : powers_of_1000) {
    const auto found = quotients_.lower_bound(value * power * (1 - limits::double_error));
    if (found != quotients_.end() && found->first <= value * power * (1 + limits::double_error))
      return found->second;
  }
  return std::nullopt;
}

void Divisions::follow(const trace::SeenValue& division) {
  std::optional<Quantity> dividend = quantity_of(division.value, division);
  std::optional<Quantity> divisor = quantity_of(division.operand, division);
  const double quotient = std::abs(division.value / division.operand);
  // With a time on both sides it is a ratio, such as a speed-up.
  if (dividend.has_value() == divisor.has_value() || !std::isnormal(quotient)) return;
  Quantity result = dividend ? std::move(*dividend) : std::move(*divisor);
  const double count = dividend ? division.operand : division.value;
  if (!dividend) result.tie.is_rate = !result.tie.is_rate;
  result.has_odd_count |= !is_whole(count) && number_of_float(count).quantum == 0;
  result.steps.push_back(&division);
  if (result.steps.size() <= longest_chain) quotients_.emplace(quotient, std::move(result));
}

std::optional<Tie> Divisions::tie_for(Place place) {
  const Target target(place);
  const Series& series = *place.series;
  const double value = std::abs(target.number().value);
  const double error = std::max(target.imprecision(), limits::double_error);
  const double limit = search_.limit_for(place);
  if (!std::isnormal(value)) return std::nullopt;
  std::optional<Tie> found;
  double chance = 0;
  for (const double power : powers_of_1000) {
    chance += coverage_.chance(2 * error);
    if (found || !(chance <= limit)) break;
    const auto last = quotients_.upper_bound(value * power * (1 + error));
    auto entry = quotients_.lower_bound(value * power * (1 - error));
    for (auto left = limits::nearest_times; entry != last && left-- > 0; ++entry) {
      const auto& [time, steps, has_odd_count] = entry->second;
      const double full = entry->first / power;
      if (!can_be(series, time, has_odd_count, full) || time.chance > limit) continue;
      if (!found) {
        found = target.tie_with_count(time.summary,
                                      time.is_rate ? Hypothesis::rate : Hypothesis::per_item, full);
        found->basis = Basis::value;
        found->chance = std::max(chance, time.chance);
        found->rivals = time.rivals;
      }
      found->add_rival(time.summary.formula);
      if (found->summary.formula == time.summary.formula || !found->rivals.empty())
        search_.ties.divisions.insert(steps.begin(), steps.end());
    }
  }
  return found;
}

void Divisions::tie(const Series& series) {
  if (!quotients_.empty())
    search_.for_each_untied(series, [&](Place place) { return tie_for(place); });
}

const trace::SeenValue* Divisions::use_of(const Candidate& timer) const {
  const auto found = uses_.find(&timer);
  return found != uses_.end() ? found->second : nullptr;
}

}  // namespace gputrace
