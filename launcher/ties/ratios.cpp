// Ties a number to the quotient of two times: a speed-up, or a percentage saved. The times that are
// printed next to it are tried first, then any printed one against those, and then the pool's.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "launcher/ties/search.h"

namespace gputrace {
namespace {

using Form = Ratio::Form;

/// A time that may be one side of a ratio.
struct Side {
  const Summary* time = nullptr;
  const Tie* tie = nullptr;
  double count = 1;
  /// Only rates of one unit can be compared. It is null for a duration.
  const Unit* rate = nullptr;

  [[nodiscard]] double value() const { return time->milliseconds / count; }
  [[nodiscard]] bool is_like(const Side& other) const {
    return rate == other.rate ||
           (rate != nullptr && other.rate != nullptr && rate->name == other.rate->name);
  }
};

std::optional<Side> side_of(const Ties::Entry& printed) {
  const Tie& tie = printed.tie;
  const std::optional<Unit>& unit = printed.place.series->unit;
  if (tie.summary.terms || tie.mistake != Mistake::none || !(tie.summary.milliseconds > 0))
    return std::nullopt;
  if (!tie.is_rate) return Side{&tie.summary, &tie, std::max(tie.items, 1.0)};
  return unit && std::isnormal(tie.scale)
             ? std::optional(Side{&tie.summary, &tie, tie.scale / tie.summary.divisor, &*unit})
             : std::nullopt;
}

/// Whether both are the same time up to a constant, as the sum and the mean of the same runs are.
bool are_one_time(const Formula& a, const Formula& b) {
  return a.candidate == b.candidate && a.first == b.first && a.last == b.last &&
         (a.size() == 1 || (a.statistic <= Statistic::sum && b.statistic <= Statistic::sum));
}

/// Ranks pairs that give the same quotient: the lowest cost is chosen. Such pairs arise because
/// divisors may cancel, and because a minimum or a median also equals a single run.
int cost_of(const Summary& a, const Summary& b) {
  const bool overlap = a.formula.candidate == b.formula.candidate &&
                       a.formula.first < b.formula.last && b.formula.first < a.formula.last;
  int cost = overlap ? 4 : 0;
  for (const Summary* time : {&a, &b}) {
    const Formula& runs = time->formula;
    if (time->divisor > 1) cost += 2;
    if (runs.statistic == Statistic::quantile) cost += runs.size() > 2 ? -1 : 1;
  }
  return cost;
}

/// The quotient's relative error, for whichever way of storing the times fits best.
double error_of(double quotient, const Side& first, const Side& second) {
  const Ratio plain{.counts = {first.count, second.count}};
  const Summary& a = *first.time;
  const Summary& b = *second.time;
  double least = std::abs(plain.quotient_of(a.milliseconds, b.milliseconds) / quotient - 1);
  for (std::size_t way = 0; way < a.from_doubles_ms.size(); ++way) {
    const auto held = [&](const Summary& time) {
      return time.from_doubles_ms[way] > 0 ? time.from_doubles_ms[way] : time.milliseconds;
    };
    least = std::min(least, std::abs(plain.quotient_of(held(a), held(b)) / quotient - 1));
  }
  return least;
}

/// Tries one number against groups of pairs. Each chance is corrected for all pairs tried so far.
class RatioTrial {
 public:
  RatioTrial(Search& search, Place place) : search_(search), target_(place) {
    forms_ = place.series->ratio == Meaning::Ratio::percentage
                 ? std::vector{Form::share, Form::gain, Form::saving}
                 : std::vector{Form::factor};
  }

  /// Pairs each of `some` with each of `sorted`, both ways round.
  std::optional<Tie> among(std::span<const Side> some, std::span<const Side> sorted, double limit) {
    tried_ += static_cast<double>(some.size() * sorted.size() * forms_.size()) *
              (some.data() == sorted.data() ? 1 : 2);
    if (!search_.can_compare(20 * some.size() * forms_.size())) return std::nullopt;
    best_.reset();
    for (const Form form : forms_) {
      const Ratio ratio{form};
      const double value = target_.number().value;
      const double quotient = ratio.quotient_for(value);
      if (!(quotient > 0)) continue;
      const double rounding =
          std::abs(ratio.quotient_for(value * (1 + target_.imprecision())) / quotient - 1);
      for (const Side& one : some) {
        for (const Side& other : near(sorted, one.value() * quotient, rounding))
          compare(other, one, form, rounding);
        for (const Side& other : near(sorted, one.value() / quotient, rounding))
          compare(one, other, form, rounding);
      }
    }
    return best_ && best_->chance <= limit ? best_ : std::nullopt;
  }

 private:
  static std::span<const Side> near(std::span<const Side> sorted, double value, double rounding) {
    constexpr double any_arithmetic = 1e-3;
    const auto from =
        std::ranges::lower_bound(sorted, value * (1 - rounding - any_arithmetic), {}, &Side::value);
    const auto to =
        std::ranges::upper_bound(sorted, value * (1 + rounding + any_arithmetic), {}, &Side::value);
    const auto middle = std::ranges::lower_bound(sorted, value, {}, &Side::value);
    return {middle - std::min(limits::nearest_times, middle - from),
            middle + std::min(limits::nearest_times, to - middle)};
  }

  void compare(const Side& first, const Side& second, Form form, double rounding) {
    const Summary& a = *first.time;
    const Summary& b = *second.time;
    if (!first.is_like(second) || are_one_time(a.formula, b.formula)) return;
    const Ratio ratio{form, {first.count, second.count}};
    const double quotient = ratio.quotient_for(target_.number().value);
    const double error = error_of(quotient, first, second);
    if (error > rounding + greatest_error_of(a) + greatest_error_of(b)) return;
    for (const Formula& runs : {a.formula, b.formula}) {
      if (runs.candidate->time_of(runs.last - 1) > target_.seen_at()) return;
    }
    // Repeated runs of the same work give many quotients near 1, so a fit there is weaker evidence.
    const double spread = std::min(limits::spread_of_ratios, 4 * std::abs(std::log(quotient)));
    const double chance =
        tried_ * std::max({2 * rounding, 2 * error, limits::double_error}) / spread;
    const int cost = cost_of(a, b);
    const bool is_as_good =
        best_ && std::max(chance / best_->chance, best_->chance / chance) <= limits::rival_margin;
    if (best_ && (is_as_good ? cost >= cost_of_best_ : chance > best_->chance)) return;
    cost_of_best_ = cost;
    const Summary& own = involves_gpu(b) ? b : a;
    best_ = Tie{.summary = {.formula = own.formula,
                            .milliseconds = own.milliseconds,
                            .terms = std::make_shared<const std::vector<Term>>(
                                std::vector<Term>{{a, first.tie}, {b, second.tie}})},
                .basis = target_.basis(),
                .scale = std::numeric_limits<double>::quiet_NaN(),
                .chance = chance,
                .ratio = ratio};
  }

  Search& search_;
  Target target_;
  std::vector<Form> forms_;
  double tried_ = 0;
  std::optional<Tie> best_;
  int cost_of_best_ = 0;
};

std::vector<Side> by_value(std::vector<Side> sides) {
  std::ranges::stable_sort(sides, {}, &Side::value);
  return sides;
}

class RatioFinder {
 public:
  explicit RatioFinder(Search& search) : search_(search) {
    for (const Ties::Entry& entry : search.ties.entries()) {
      if (side_of(entry)) printed_.push_back(&entry);
    }
    std::ranges::sort(printed_, {}, order_of);
    if (printed_.size() <= limits::times_for_a_count) groups_.push_back(sides_of(printed_));
    std::vector<Side> pooled;
    for (Steps family = 0; family <= limits::last_common_family; ++family) {
      for (const Summary& time : search.pool.family(family)) {
        if (!time.terms && time.milliseconds > 0) pooled.push_back({&time});
      }
      if (pooled.size() > limits::times_for_a_count) break;
      pooled_.push_back(by_value(pooled));
    }
  }

  std::optional<Tie> tie(Place place, double limit) {
    const Target target(place);
    if (!std::isnormal(target.number().value) || target.is_constant()) return std::nullopt;
    const auto next = static_cast<std::size_t>(
        std::ranges::lower_bound(printed_, place.order(), {}, order_of) - printed_.begin());
    const std::size_t first = next - std::min(next, limits::nearest_sides);
    const auto nearest =
        std::span(printed_).subspan(first, std::min(next + 2, printed_.size()) - first);
    const std::vector<Side> neighbours = sides_of(nearest);
    RatioTrial trial(search_, place);
    const double strict = target.tighten(limit);
    std::optional<Tie> found =
        trial.among(neighbours, neighbours,
                    place.series->reads_as_claim ? limit * limits::laxer_for_plainest : strict);
    // Without a full value, the printed digits would too easily fit one of the many pairs below.
    if (target.basis() != Basis::value) return found;
    for (const std::vector<Side>& all : groups_) {
      if (!found) found = trial.among(neighbours, all, limit);
    }
    for (const std::vector<Side>& all : pooled_) {
      if (!found) found = trial.among(all, all, &all == pooled_.data() ? limit : strict);
    }
    return found || place.series->ratio != Meaning::Ratio::percentage
               ? found
               : share_of_peak(target, nearest, strict);
  }

 private:
  static std::pair<std::uint32_t, std::uint32_t> order_of(const Ties::Entry* entry) {
    return entry->place.order();
  }

  static std::vector<Side> sides_of(std::span<const Ties::Entry* const> entries) {
    std::vector<Side> sides;
    for (const Ties::Entry* entry : entries) sides.push_back(side_of(*entry).value_or(Side{}));
    return by_value(std::move(sides));
  }

  /// Ties a percentage to a printed rate over a round constant, such as a peak bandwidth.
  static std::optional<Tie> share_of_peak(const Target& target,
                                          std::span<const Ties::Entry* const> nearest,
                                          double limit) {
    for (const Ties::Entry* rate : nearest) {
      const Target printed(rate->place);
      if (!rate->tie.is_rate || printed.basis() != Basis::value) continue;
      const double share = target.number().value / printed.number().value;
      const double error = target.is_double() && printed.is_double() ? 10 * limits::double_rounding
                                                                     : limits::float_error;
      const double chance =
          roundest_count(100 / share, error, 3).chance * static_cast<double>(nearest.size());
      if (!(chance <= limit)) continue;
      Tie tie = rate->tie;
      tie.scale *= share;
      tie.chance = std::max(tie.chance, chance);
      return tie;
    }
    return std::nullopt;
  }

  Search& search_;
  /// In the order of the output.
  std::vector<const Ties::Entry*> printed_;
  /// The sides of all of `printed_` as one group. Empty if there are too many.
  std::vector<std::vector<Side>> groups_;
  /// For each family, its times and those of the plainer ones.
  std::vector<std::vector<Side>> pooled_;
};

/// A number without a sign or a label can be a ratio only by its full value.
bool may_be_a_ratio(const Series& series) {
  return series.ratio != Meaning::Ratio::none || (series.kind == Meaning::Kind::unknown &&
                                                  Target({&series, series.size() - 1}).is_double());
}

}  // namespace

void tie_ratios(Search& search) {
  const auto all = static_cast<double>(std::ranges::count_if(search.output, may_be_a_ratio));
  if (all == 0) return;
  RatioFinder finder(search);
  for (const Series& series : search.output | std::views::reverse) {
    if (!may_be_a_ratio(series)) continue;
    std::uint32_t tried = 0;
    for (std::uint32_t i = 0; i < series.size(); ++i) {
      const Place place{&series, i};
      if (tried >= limits::rows_to_probe && !search.ties.has_any(series)) break;
      if (search.ties.at(place) != nullptr) continue;
      ++tried;
      const double limit = series.reads_as_claim ? search.limit_for(place)
                                                 : limits::chance_of_tie / all / series.size();
      if (std::optional<Tie> tie = finder.tie(place, limit))
        search.ties.add(place, std::move(*tie));
    }
  }
}

}  // namespace gputrace
