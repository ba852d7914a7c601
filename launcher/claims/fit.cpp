#include "launcher/claims/fit.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <string_view>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

using Source = Candidate::Source;

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Unrelated durations are taken to be spread over six decades. This is their natural logarithm.
constexpr double spread = 13.8;
/// A zero, or an infinite rate, fits many things.
constexpr double chance_of_zero = 0.1;
/// A float, and some additions of floats.
constexpr double float_error = 2e-6;
/// A double counts the seconds since 1970 in steps of this.
constexpr double calendar_step_ms = 238e-6;
/// What programs cut times to.
constexpr std::array steps_ms{1e-6, 1e-3, 1.0, 1e3};
constexpr double rarity_of_cutting = 3;
constexpr std::size_t most_factors = 6;

double float_slack_of(const Summary& summary) {
  return std::abs(summary.milliseconds) * (float_error + 6e-8 * std::sqrt(summary.formula.size()));
}

double slack_of(const Summary& summary) {
  // Cutting a time to whole units removes a date's rounding with the rest.
  const bool is_date = summary.formula.candidate->source == Source::calendar_clock &&
                       summary.milliseconds == summary.uncut_ms;
  return float_slack_of(summary) + (is_date ? calendar_step_ms * summary.leverage() : 0);
}

bool is_multiple(double value, double step) {
  return std::abs(value / step - std::round(value / step)) <= 1e-9 * value / step;
}

/// The chance for a time that is printed as `shown` in steps of `quantum`, all in milliseconds.
double chance_of(double shown, double quantum, double value, double slack) {
  const auto within = [&](double width) {
    return shown == 0 ? chance_of_zero : width / shown / spread;
  };
  // Trailing zeros are no evidence if the clock counts whole microseconds.
  const double grain = is_multiple(shown, 1e-3) && is_multiple(value, 1e-3) ? 1e-3 : 0;
  if (std::abs(shown - value) <= quantum / 2 + slack)
    return within(std::max({quantum, grain, 2 * std::abs(shown - value)}));
  for (const double step : steps_ms) {
    if (step < quantum * 0.999 || !is_multiple(shown, step)) continue;
    // If both ends are cut before they are subtracted, the difference may be too large.
    const double least = step < 1e3 && shown > 0 ? shown - step : shown;
    if (value > least && value < shown + step) return rarity_of_cutting * within(step);
  }
  return infinity;
}

/// The same for a summary times `factor`. Unless `is_exact`, dates may have been rounded in any
/// way.
double chance_for(double shown, double quantum, const Summary& summary, double factor,
                  bool is_exact) {
  const double value = std::abs(summary.milliseconds) * factor;
  double chance = chance_of(shown, quantum, value, float_slack_of(summary) * factor);
  if (summary.formula.candidate->source != Source::calendar_clock) return chance;
  if (summary.from_doubles_ms > 0)
    chance = std::min(chance, chance_of(shown, quantum, summary.from_doubles_ms * factor,
                                        float_slack_of(summary) * factor));
  return is_exact
             ? chance
             : std::min(chance, 2 * chance_of(shown, quantum, value, slack_of(summary) * factor));
}

bool is_cut(double shown, double quantum, bool is_integer, double uncut) {
  if (shown == 0) return uncut > 0 && (is_integer || uncut > 0.501 * quantum);
  return uncut - shown > std::max(quantum, 0.1 * uncut);
}

bool is_undivided_total(const Summary& summary) {
  return summary.divisor == 1 &&
         (summary.formula.size() == 1 || summary.formula.statistic == Statistic::sum);
}

}  // namespace

Fitter::Fitter(const Series& series, std::uint32_t position)
    : series_(series), position_(position), readings_(series.readings(position)) {
  if (readings_.empty()) readings_.push_back({std::numeric_limits<double>::quiet_NaN()});
}

double Fitter::imprecision() const {
  return number().quantum * (number().quantum == 1 ? 1 : 0.5) / std::abs(number().value);
}

std::vector<double> Fitter::units(Hypothesis hypothesis) const {
  const bool is_other = hypothesis == Hypothesis::other_unit;
  if (series_.unit && !is_other) return {series_.unit->milliseconds};
  std::vector<double> all;
  for (const TimeUnit& unit : time_units) {
    if (series_.unit ? unit.milliseconds != series_.unit->milliseconds : !is_other)
      all.push_back(unit.milliseconds);
  }
  return all;
}

std::vector<Window> Fitter::windows(Hypothesis hypothesis) const {
  std::vector<Window> all;
  for (const double unit : units(hypothesis)) {
    for (const Number& reading : readings_) {
      const double shown = std::abs(reading.value) * unit;
      if (!std::isfinite(shown)) continue;
      double reach = reading.quantum * unit;
      for (const double step : steps_ms)
        reach = is_multiple(shown, step) ? std::max(reach, step) : reach;
      reach += calendar_step_ms + shown * 1e-3;
      all.push_back({shown - reach, shown, shown + reach});
    }
  }
  return all;
}

std::optional<Tie> Fitter::fit(const Summary& summary, Hypothesis hypothesis, double limit) const {
  if (needs_count(hypothesis)) return fit_count(summary, hypothesis, limit);
  std::optional<Tie> tie = hypothesis == Hypothesis::miscounted ? fit_miscounted(summary)
                                                                : fit_duration(summary, hypothesis);
  return tie && tie->chance <= limit ? tie : std::nullopt;
}

std::optional<Tie> Fitter::fit_duration(const Summary& summary, Hypothesis hypothesis) const {
  std::optional<Tie> best;
  const std::vector<double> tried = units(hypothesis);
  for (const double unit : tried) {
    const double printed_unit = series_.unit ? series_.unit->milliseconds : unit;
    // A total over a thousand items looks like the total in the next larger unit.
    if (unit > printed_unit && series_.label.is_per_item &&
        (series_.label.names_items || is_undivided_total(summary)))
      continue;
    for (const Number& reading : readings_) {
      const double shown = std::abs(reading.value) * unit;
      const double quantum = reading.quantum * unit;
      const double chance =
          chance_for(shown, quantum, summary, 1, hypothesis != Hypothesis::as_printed) *
          static_cast<double>(tried.size() * readings_.size());
      const bool was_cut = is_cut(shown, quantum, reading.quantum == 1, summary.uncut_ms);
      // A slip makes too many things fit to show that a number is a time at all.
      if (was_cut && series_.kind == Meaning::Kind::unknown) continue;
      if (!(chance < (best ? best->chance : infinity))) continue;
      best = Tie{summary, 1 / (printed_unit * summary.divisor), chance};
      if (hypothesis == Hypothesis::other_unit) {
        best->slip = Slip::unit;
        best->slip_size = unit;
      } else if (was_cut) {
        best->slip = Slip::cut;
      }
    }
  }
  return best;
}

std::optional<Tie> Fitter::fit_miscounted(const Summary& summary) const {
  if (!series_.unit || series_.label.names_items || summary.milliseconds != summary.uncut_ms)
    return std::nullopt;
  const Formula& formula = summary.formula;
  const double unit = series_.unit->milliseconds;
  std::optional<Tie> found;
  const auto try_slip = [&](Slip slip, double count) {
    const double factor = slip == Slip::multiplied ? count : 1 / count;
    const double chance =
        4 * chance_for(number().value * unit, number().quantum * unit, summary, factor, true);
    if (count > 1 && !found && std::isfinite(chance))
      found = Tie{.summary = summary,
                  .scale = 1 / (unit * summary.divisor),
                  .chance = chance,
                  .slip = slip,
                  .slip_size = count};
  };
  try_slip(Slip::divided, summary.divisor);
  if (formula.statistic == Statistic::mean) {
    // One run over the number of runs is what `=` in place of `+=` gives.
    try_slip(Slip::divided, formula.size() > 1 ? formula.size() : formula.candidate->size());
  }
  if (is_undivided_total(summary)) {
    try_slip(Slip::multiplied, formula.size());
    for (const std::uint32_t count : counts_in(*formula.candidate, formula.last - 1))
      try_slip(Slip::multiplied, count);
  }
  return found;
}

Tie Fitter::assume(const Summary& summary, Hypothesis hypothesis) const {
  const double value = std::abs(number().value);
  const double total_ms = std::abs(summary.milliseconds) * summary.divisor;
  if (hypothesis == Hypothesis::rate) {
    const bool lost_much =
        summary.uncut_ms - summary.milliseconds > 0.1 * std::abs(summary.uncut_ms);
    return {.summary = summary,
            .scale = total_ms > 0 ? value * total_ms : std::numeric_limits<double>::quiet_NaN(),
            .slip = lost_much ? Slip::cut : Slip::none};
  }
  const double unit = units(hypothesis).front();
  const double count = std::max(1.0, std::round(total_ms / (value * unit)));
  const double runs = summary.formula.statistic == Statistic::sum ? summary.formula.size() : 1;
  const bool is_in_trace = std::ranges::any_of(
      counts_in(*summary.formula.candidate, summary.formula.last - 1),
      [&](std::uint32_t own) { return own > 0 && std::fmod(own * runs, count) == 0; });
  // A count of thousands could also be a wrong unit, unless the program prints it.
  const bool is_named =
      series_.label.names_items &&
      (std::fmod(count, 1000) != 0 || std::ranges::any_of(sizes(), [&](std::uint64_t size) {
         return size >= 1000 && std::fmod(count, size) == 0;
       }));
  return {.summary = summary,
          .scale = value / total_ms,
          .unexplained_count = is_in_trace || is_named ? 0 : count};
}

std::optional<Tie> Fitter::fit_count(const Summary& summary, Hypothesis hypothesis,
                                     double limit) const {
  const bool is_rate = hypothesis == Hypothesis::rate;
  const double value = std::abs(number().value);
  const double ms = std::abs(summary.milliseconds);
  std::optional<Count> best;
  if (is_rate && std::isinf(value) && ms == 0 && chance_of_zero <= limit)
    best = {0, chance_of_zero};
  if (std::isnormal(value) && ms > 0 && (is_rate || series_.unit)) {
    std::vector<double> factors;
    const auto add_factor = [&](std::uint64_t size) {
      const double part = odd_part_of(size);
      if (part > 1 && factors.size() < most_factors && std::ranges::count(factors, part) == 0)
        factors.push_back(part);
    };
    add_factor(summary.formula.size());
    add_factor(summary.formula.candidate->samples[summary.formula.last - 1].work.size());
    std::ranges::for_each(sizes(), add_factor);

    // Most programs lose nothing but a float's last digit, and a narrow range is better evidence.
    constexpr double last_digit = 3e-7;
    const auto try_time = [&](double time, double error, double rarity) {
      const auto found = count_for(time, imprecision() + error, factors, hypothesis,
                                   (best ? best->chance : limit) / rarity);
      if (found) best = {found->value, found->chance * rarity};
    };
    try_time(ms, last_digit, 1);
    if (summary.from_doubles_ms > 0) try_time(summary.from_doubles_ms, last_digit, 1);
    if (slack_of(summary) / ms > imprecision() / 10) try_time(ms, slack_of(summary) / ms, 4);
  }
  if (!best) return std::nullopt;
  Tie tie = assume(summary, hypothesis);
  tie.chance = best->chance;
  return tie;
}

std::optional<Count> Fitter::count_for(double ms, double error, std::span<const double> factors,
                                       Hypothesis hypothesis, double limit) const {
  const bool is_rate = hypothesis == Hypothesis::rate;
  const double value = std::abs(number().value);
  const double unit_ms = series_.unit ? series_.unit->milliseconds : 1e3;
  const int prefix = series_.unit ? series_.unit->prefix : 3;
  const double count = is_rate ? value * ms / unit_ms : ms / (value * unit_ms);
  // "G" is a billion, or 2^30, or the first letter of a word.
  const std::array scales{1.0, std::pow(1000, prefix), std::pow(1024, prefix)};
  const std::size_t tried = prefix > 0 ? scales.size() : 1;
  std::optional<Count> best;
  for (const double scale : std::span(scales).first(tried)) {
    const auto rivals = static_cast<double>(tried);
    const auto found =
        roundest_count(count * scale * std::max(0.1, 1 - error), count * scale * (1 + error),
                       factors, (best ? best->chance : limit) / rivals);
    if (found && (is_rate || found->value > 1)) best = {found->value, found->chance * rivals};
  }
  return best;
}

const std::vector<std::uint64_t>& Fitter::sizes() const {
  if (sizes_) return *sizes_;
  constexpr std::size_t reach = 400;
  std::vector<std::uint64_t>& sizes = sizes_.emplace();
  const auto add = [&](std::string_view text) {
    for (const char* at = text.begin(); at != text.end();) {
      std::uint64_t size = 0;
      const char* const end = std::from_chars(at, text.end(), size).ptr;
      const bool is_whole = (at == text.begin() || at[-1] != '.') &&
                            (text.end() - end < 2 || *end != '.' || !is_digit(end[1]));
      if (size > 2 && is_whole) sizes.push_back(size);
      at = std::max(end, at + 1);
    }
  };
  const std::string_view all = series_.stream->text;
  const std::string_view line = series_.line_of(position_);
  const auto line_start = static_cast<std::size_t>(line.data() - all.data());
  add(line);
  add(all.substr(0, std::min(reach, line_start)));
  if (line_start > reach) add(all.substr(line_start - reach, reach));
  return sizes;
}

}  // namespace gputrace
