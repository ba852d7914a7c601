#include "launcher/printed/matching.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "launcher/printed/pool.h"

namespace gputrace {
namespace {

/// The accepted chance of any false match, for each class of numbers.
constexpr double risk_with_unit = 0.01;
constexpr double risk_with_time_label = 0.002;
constexpr double risk_without_label = 0.0005;
constexpr double risk_of_wrong_unit = 0.001;
/// Of a longer series, this many numbers at each end are tried by themselves.
constexpr std::size_t most_single_numbers = 500;

struct Attempt {
  const Series* series = nullptr;
  double chance = std::numeric_limits<double>::infinity();
  /// One for each number.
  std::vector<Fit> fits;
};

bool has_unit(const Series& series) { return series.numbers.front().unit != nullptr; }

bool speaks_of_time(const Series& series) {
  return mentions(series.label, {"time", "took", "elapsed", "latency", "duration", "runtime",
                                 "cost", "耗时", "时间", "用时"});
}

bool is_per_item(const Series& series) {
  return mentions(series.label, {"per ", "/", "avg", "average", "mean", "each", "每", "平均"});
}

/// A total that is divided by a thousand items, which the trace need not show, looks like the total
/// in the next larger unit.
bool may_be_divided(const Series& series, const Fit& fit) {
  const bool is_smaller = fit.unit->milliseconds > series.numbers.front().unit->milliseconds;
  const bool is_total = fit.summary.last - fit.summary.first == 1 || fit.summary.leverage > 1;
  return is_per_item(series) && is_smaller && is_total && fit.summary.leverage >= 1;
}

bool is_a_setting(const Series& series) {
  return mentions(series.label, {"timeout", "time out", "limit", "interval", "eta", "remaining",
                                 "budget", "sleep", "delay", "period", "step size", "dt", "simul",
                                 "resolution", "target", "every"});
}

Attempt attempt(const Series& series, const Pool& pool, Units units) {
  Attempt in_order{.series = &series, .fits = pool.fit_in_order(series, units)};
  if (!in_order.fits.empty()) in_order.chance = in_order.fits.front().chance;

  const std::size_t count = series.numbers.size();
  Attempt singly{.series = &series, .fits = std::vector<Fit>(count)};
  std::set<double> tried;
  for (std::size_t i = 0; i < count; ++i) {
    if (i == most_single_numbers) i = std::max(i, count - most_single_numbers);
    singly.fits[i] = pool.fit(series.numbers[i], units);
    tried.insert(series.numbers[i].readings.front().value);
  }
  for (Fit& fit : singly.fits) {
    fit.chance *= static_cast<double>(tried.size());
    singly.chance = std::min(singly.chance, fit.chance);
  }
  return in_order.chance <= std::max(singly.chance, 1e-6) ? in_order : singly;
}

class Matcher {
 public:
  Matcher(const Output& output, std::span<Candidate* const> candidates)
      : output_(output),
        pool_(candidates,
              static_cast<std::size_t>(std::ranges::count_if(output.series, has_unit))) {}

  /// Tries the unmatched series that `selects` accepts.
  template <class Predicate>
  void match(const Predicate& selects, Units units, double risk) {
    std::vector<Attempt> attempts;
    double tried = 0;
    for (const Series& series : output_.series) {
      if (series.is_stamp || matched_.contains(&series) || !selects(series)) continue;
      ++tried;
      Attempt made = attempt(series, pool_, units);
      if (made.chance <= risk) attempts.push_back(std::move(made));
    }
    std::ranges::sort(attempts, {}, &Attempt::chance);
    const auto threshold = [&] { return risk * static_cast<double>(attempts.size()) / tried; };
    while (!attempts.empty() && attempts.back().chance > threshold()) attempts.pop_back();
    for (const Attempt& made : attempts) accept(made, units, threshold());
  }

  /// Whether the series is nowhere near a measured value in its own unit.
  [[nodiscard]] bool fits_nothing(const Series& series) const {
    const Fit fit = pool_.fit(series.numbers.back(), Units::as_printed);
    return fit.chance > 100 * risk_with_unit;
  }

  [[nodiscard]] std::vector<Stray> strays(double unmeasured_ms) const {
    std::vector<Stray> found;
    for (const Series& series : output_.series) {
      if (!has_unit(series) || series.is_stamp || matched_.contains(&series) ||
          is_a_setting(series))
        continue;
      const auto is_far = [&](const PrintedNumber& number) {
        return std::ranges::all_of(number.readings, [&](const Number& reading) {
          const double ms = reading.value * number.unit->milliseconds;
          const double high =
              reading.value == 0 ? reading.quantum * number.unit->milliseconds : 10 * ms;
          if (ms > 0 && (ms <= unmeasured_ms ||
                         (is_per_item(series) && pool_.has_value_within(ms, INFINITY)))) {
            return false;
          }
          return !pool_.has_value_within(ms / 10, high);
        });
      };
      if (std::ranges::all_of(series.numbers, is_far)) {
        found.push_back({&output_.lines[series.numbers.front().line], series.numbers.size()});
      }
    }
    return found;
  }

 private:
  void accept(const Attempt& made, Units units, double threshold) {
    const Series& series = *made.series;
    for (std::size_t i = 0; i < made.fits.size(); ++i) {
      const Fit& fit = made.fits[i];
      if (fit.chance > threshold) continue;
      const PrintedNumber& number = series.numbers[i];
      const bool is_mistaken = units == Units::mistaken && !may_be_divided(series, fit);
      fit.candidate->matches.push_back({&series, &number, &output_.lines[number.line], fit.summary,
                                        is_mistaken ? fit.unit : nullptr});
    }
    matched_.insert(&series);
  }

  const Output& output_;
  Pool pool_;
  std::set<const Series*> matched_;
};

}  // namespace

std::vector<Stray> match_output(const Output& output, std::span<Candidate* const> candidates,
                                double unmeasured_ms) {
  if (output.series.empty() || candidates.empty()) return {};
  Matcher matcher(output, candidates);
  matcher.match(has_unit, Units::as_printed, risk_with_unit);
  matcher.match(
      [&](const Series& series) { return has_unit(series) && matcher.fits_nothing(series); },
      Units::mistaken, risk_of_wrong_unit);
  matcher.match([](const Series& series) { return !has_unit(series) && speaks_of_time(series); },
                Units::as_printed, risk_with_time_label);
  matcher.match([](const Series& series) { return !has_unit(series) && !speaks_of_time(series); },
                Units::as_printed, risk_without_label);
  return matcher.strays(unmeasured_ms);
}

bool could_be(const PrintedNumber& number, double milliseconds) {
  return std::ranges::any_of(claims_of(number, Units::as_printed), [&](const Claim& claim) {
    return std::abs(claim.milliseconds - milliseconds) <= claim.quantum_ms + 1e-3;
  });
}

}  // namespace gputrace
