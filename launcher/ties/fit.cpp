#include "launcher/ties/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "launcher/output/full_values.h"
#include "launcher/support/words.h"
#include "launcher/ties/limits.h"

namespace gputrace {
namespace {

constexpr double no_fit = std::numeric_limits<double>::infinity();
/// The resolution of a double that holds the seconds since 1970.
constexpr double calendar_step_ms = 239e-6;
/// The units that programs truncate times to.
constexpr std::array steps_ms{1e-6, 1e-3, 1.0, 1e3};
/// The number of counts that `fit_miscounted` tries for a typical timer.
constexpr double miscounts = 4;

double float_error_of(const Summary& summary) {
  return limits::float_error * (1 + std::sqrt(summary.formula.size()) / 4);
}

/// How far the time moves if the program holds the clock's values in doubles, in whatever unit.
double clock_error_ms(const Summary& summary) {
  const Candidate& whole = summary.formula.candidate->whole();
  if (summary.from_doubles_ms.front() == 0 || whole.reads.empty()) return 0;
  return to_ms(whole.reads.back().second->value) * std::numeric_limits<double>::epsilon() *
         summary.leverage();
}

bool is_multiple(double value, double step) {
  return std::abs(value / step - std::round(value / step)) <= 1e-12 * value / step;
}

/// The window for a time that is shown in steps of `quantum`. All are in milliseconds.
double window_for(double shown, double quantum, bool is_rounded, double time, double slack) {
  // Trailing zeros are no evidence if the clock counts whole microseconds.
  const double grain = is_multiple(shown, 1e-3) && is_multiple(time, 1e-3) ? 1e-3 : 0;
  if (std::abs(shown - time) <= (is_rounded ? quantum / 2 : 0) + slack)
    return std::max({quantum, grain, 2 * std::abs(shown - time), shown * limits::double_error});
  for (const double step : steps_ms) {
    if (quantum == 0 || step < quantum * 0.999 || !is_multiple(shown, step)) continue;
    // If the start and the stop are truncated before subtracting, the difference may be too large.
    if (time > (step < 1e3 ? shown - step : shown) && time < shown + step) return 2 * step;
  }
  return no_fit;
}

/// The relative width of the fit between a reading in `unit` and a summary times `factor`. A
/// reading of zero would match too many times, so it never fits.
double width_for(const Number& reading, Basis basis, double unit, const Summary& summary,
                 double factor = 1) {
  const double shown = std::abs(reading.value) * unit;
  if (!std::isnormal(shown)) return no_fit;
  const double time = std::abs(summary.milliseconds) * factor;
  const double slack = time * float_error_of(summary);
  const double quantum = reading.quantum * unit;
  const bool is_rounded =
      basis == Basis::digits || reading.significant_digits >= limits::digits_of_a_rounded_value;
  double window =
      window_for(shown, quantum, is_rounded, time, slack + clock_error_ms(summary) * factor);
  for (const double held : summary.from_doubles_ms)
    window = std::min(window, window_for(shown, quantum, is_rounded, held * factor, slack));
  return std::max(window, summary.grain_ms * factor) / shown;
}

/// Whether the count is plausible. A time per item needs a whole number of items. So does an
/// inverted rate, but its time may be in milliseconds, or its items in millions.
bool can_count(double count, Hypothesis hypothesis, int prefix) {
  if (hypothesis == Hypothesis::rate) return true;
  if (hypothesis == Hypothesis::per_item) return count > 1.5 && is_multiple(count, 1);
  const double items = count * std::pow(1000, std::max(prefix, 1));
  return items > 0.5 && is_multiple(items, 1);
}

bool is_undivided_total(const Summary& summary) {
  return summary.divisor == 1 &&
         (summary.formula.size() == 1 || summary.formula.statistic == Statistic::sum);
}

/// Whether truncation took more than a tenth off the time, and more than the printed rounding
/// hides.
bool was_cut(double shown_ms, double quantum_ms, const Summary& summary) {
  return summary.uncut_ms - shown_ms > std::max(quantum_ms, 0.1 * summary.uncut_ms);
}

}  // namespace

double greatest_error_of(const Summary& summary) {
  return float_error_of(summary) + clock_error_ms(summary) / std::abs(summary.milliseconds);
}

Target::Target(Place place)
    : place_(place), meaning_(place.series), readings_(place.series->readings(place.position)) {
  if (readings_.empty()) readings_.push_back({std::numeric_limits<double>::quiet_NaN()});
  if (const trace::SeenValue* const seen = place.number().seen) {
    seen_at_ = seen->time;
    const Number full = number_of_float(seen->value);
    readings_ = {{full.value, std::min(full.quantum, number().quantum), full.significant_digits}};
    // A short time has few digits only because clocks count nanoseconds, so it is not a constant.
    if (meaning_->kind == Meaning::Kind::duration && meaning_->unit && full.quantum > 0 &&
        full.quantum * meaning_->unit->milliseconds < limits::finest_constant_ms)
      readings_.push_back({full.value, 0, full.significant_digits});
  } else {
    basis_ = Basis::digits;
  }
  for (const TimeUnit& unit : time_units) {
    if (!meaning_->unit) units_.push_back(unit.milliseconds);
    if (meaning_->unit && meaning_->unit->milliseconds != unit.milliseconds)
      other_units_.push_back(unit.milliseconds);
  }
  if (meaning_->unit) units_.push_back(meaning_->unit->milliseconds);
}

Target::Target(double value, Nanos seen_at)
    : seen_at_(seen_at), readings_{number_of_float(value)}, units_{1e6, 1e3, 1, 1e-3, 1e-6, 1e-9} {
  static const Meaning unlabelled{.kind = Meaning::Kind::unknown};
  meaning_ = &unlabelled;
}

double Target::imprecision() const {
  // A whole number may have been truncated rather than rounded.
  return number().quantum * (number().quantum == 1 ? 1 : 0.5) / std::abs(number().value);
}

double Target::chance_as_a_count(double error) const {
  return roundest_count(std::abs(number().value), imprecision() + error, 3).chance;
}

std::span<const double> Target::units(Hypothesis hypothesis) const {
  return hypothesis == Hypothesis::other_unit ? other_units_ : units_;
}

double Target::tries(Hypothesis hypothesis) const {
  if (hypothesis == Hypothesis::miscounted) return miscounts;
  return static_cast<double>(units(hypothesis).size() * readings_.size());
}

double Target::reach(const Number& reading, double unit) {
  const double shown = std::abs(reading.value) * unit;
  double reach = reading.quantum * unit;
  for (const double step : steps_ms)
    reach = is_multiple(shown, step) ? std::max(reach, step) : reach;
  return reach + calendar_step_ms + shown * 1e-4;
}

std::optional<Fit> Target::fit(const Summary& summary, Hypothesis hypothesis) const {
  if (hypothesis == Hypothesis::miscounted) return fit_miscounted(summary);
  std::optional<Fit> best;
  for (const double unit : units(hypothesis)) {
    for (const Number& reading : readings_) {
      std::optional<Fit> own = fit_in(unit, reading, summary);
      if (own && (!best || own->width < best->width)) best = std::move(own);
    }
  }
  return best;
}

double Target::chance_of(const Fit& fit, Hypothesis hypothesis, double tried) const {
  return tried * fit.width * tries(hypothesis) / limits::spread;
}

std::optional<Fit> Target::fit_in(double unit, const Number& reading,
                                  const Summary& summary) const {
  const Label& label = meaning_->label;
  const double printed_unit = meaning_->unit ? meaning_->unit->milliseconds : unit;
  // A total over a thousand items looks like the total in the next larger unit.
  if (unit > printed_unit && label.is_per_item &&
      (label.names_items || is_undivided_total(summary)))
    return std::nullopt;
  const double width = width_for(reading, basis_, unit, summary);
  const bool is_cut = was_cut(std::abs(reading.value) * unit, reading.quantum * unit, summary);
  // Allowing for truncation lets too many numbers fit, so it cannot prove that an unlabelled number
  // is a time.
  if (!(width < no_fit) || (is_cut && meaning_->kind == Meaning::Kind::unknown))
    return std::nullopt;
  Tie tie{summary, basis_, false, 1 / (printed_unit * summary.divisor)};
  if (is_cut) tie.mistake = Mistake::cut;
  if (unit != printed_unit) {
    tie.mistake = Mistake::unit;
    tie.mistake_size = unit;
  }
  // Keep the full value as the time, since the program computes its rates from that value.
  if (basis_ == Basis::value) {
    tie.summary.milliseconds = std::copysign(reading.value * unit, summary.milliseconds);
    tie.summary.from_doubles_ms = {};
  }
  return Fit{std::move(tie), width};
}

std::optional<Fit> Target::fit_miscounted(const Summary& summary) const {
  if (!meaning_->unit || meaning_->label.names_items || summary.terms ||
      summary.milliseconds != summary.uncut_ms)
    return std::nullopt;
  const Formula& formula = summary.formula;
  const double unit = meaning_->unit->milliseconds;
  std::optional<Fit> found;
  const auto try_count = [&](Mistake mistake, double count) {
    const double width = width_for(number(), basis_, unit, summary,
                                   mistake == Mistake::multiplied ? count : 1 / count);
    if (count > 1 && !found && width < no_fit)
      found = {{summary, basis_, false, 1 / (unit * summary.divisor), 0, mistake, count}, width};
  };
  try_count(Mistake::divided, summary.divisor);
  // One run over the number of runs is what `=` in place of `+=` gives.
  if (formula.statistic == Statistic::mean)
    try_count(Mistake::divided, formula.size() > 1 ? formula.size() : formula.candidate->size());
  if (is_undivided_total(summary)) {
    try_count(Mistake::multiplied, formula.size());
    for (const std::uint32_t count : counts_in(*formula.candidate, formula.last - 1))
      try_count(Mistake::multiplied, count);
  }
  return found;
}

double Target::period_ms() const { return meaning_->unit ? meaning_->unit->milliseconds : 1e3; }

std::vector<double> Target::factors_for(const Formula& runs) const {
  constexpr std::size_t most_factors = 6;
  std::vector<double> factors;
  const auto add = [&](std::uint64_t size) {
    const auto part = static_cast<double>(odd_part_of(size));
    if (part > 1 && factors.size() < most_factors && std::ranges::count(factors, part) == 0)
      factors.push_back(part);
  };
  add(runs.size());
  add(runs.candidate->samples[runs.last - 1].work.size());
  std::ranges::for_each(sizes(), add);
  return factors;
}

std::vector<Target::HeldTime> Target::ways_to_hold(const Summary& summary) const {
  const double ms = std::abs(summary.milliseconds);
  const double in_floats = float_error_of(summary);
  const double in_doubles = meaning_->kind == Meaning::Kind::unknown
                                ? limits::unlabelled_count_error
                                : limits::double_rounding * (4 + summary.formula.size());
  // Skip variants that differ by less than the printed digits can show.
  const double visible = imprecision() / 10;
  const double clock_error = clock_error_ms(summary) / ms;
  std::vector<HeldTime> ways;
  for (const double error : {in_floats, in_doubles}) {
    if (error < visible && !ways.empty()) break;
    ways.push_back({ms, error});
    for (const double held : summary.from_doubles_ms) {
      if (clock_error > std::max(error, visible)) ways.push_back({held, error});
    }
  }
  if (clock_error > std::max(in_doubles, visible)) ways.push_back({ms, clock_error});
  // A host timer's result may be kept in a float, in either unit.
  if (visible > 0 || summary.formula.candidate->source == Candidate::Source::cuda_events)
    return ways;
  const bool is_a_date = clock_error > in_floats;
  for (const double held : {ms, is_a_date ? summary.from_doubles_ms.front() : 0}) {
    for (const double unit : {1.0, 1e3}) {
      if (held > 0) ways.push_back({static_cast<float>(held / unit) * unit, in_doubles});
    }
  }
  return ways;
}

Count Target::count_for(const Summary& summary, Hypothesis hypothesis, bool with_sizes) const {
  const bool is_rate = hypothesis == Hypothesis::rate;
  if (hypothesis != Hypothesis::per_item && is_constant()) return {};
  // Many numbers are simple fractions, and make a round count with a time in whole microseconds.
  if (meaning_->kind == Meaning::Kind::unknown &&
      is_multiple(summary.milliseconds * summary.formula.size(), 1e-3))
    return {};
  const std::vector<double> factors =
      with_sizes ? factors_for(summary.formula) : std::vector<double>();
  const int prefix =
      hypothesis != Hypothesis::per_item && meaning_->unit ? meaning_->unit->prefix : 3;
  const double value = std::abs(number().value);
  const std::vector<HeldTime> ways = ways_to_hold(summary);
  Count best;
  double best_ms = 0;
  for (const auto [ms, error] : ways) {
    const Count found = roundest_count((is_rate ? value : 1 / value) * ms / period_ms(),
                                       imprecision() + error, prefix, factors);
    if (found.chance >= best.chance || !can_count(found.value, hypothesis, prefix)) continue;
    // A number that is itself round, such as a size, gives a round count with any round time. A
    // time per item is as round as its time, so it is rejected only if it is rounder than its
    // count.
    double least = std::min(limits::chance_of_tie, is_rate ? 1 : 2 * found.chance);
    if (is_multiple(ms, 1)) least = std::max(least, 2 * found.chance);
    if (found.chance >= 1 || chance_as_a_count(error) >= least) {
      best = found;
      best_ms = ms;
    }
  }
  best.chance *= static_cast<double>(ways.size());
  if (hypothesis == Hypothesis::upside_down) best.chance *= limits::stricter_for_upside_down;
  if (best.chance < 1) best.by_ticks = chance_by_ticks(best, best_ms, summary.formula.size());
  return best;
}

double Target::value_for(const Summary& summary, Hypothesis hypothesis, double count) const {
  const double periods = std::abs(summary.milliseconds) / period_ms();
  return hypothesis == Hypothesis::rate ? count / periods : periods / count;
}

Tie Target::tie_with_count(const Summary& summary, Hypothesis hypothesis, double value) const {
  const double total_ms = std::abs(summary.milliseconds) * summary.divisor;
  Tie tie{summary, basis_, hypothesis != Hypothesis::per_item};
  if (hypothesis == Hypothesis::upside_down) {
    tie.mistake = Mistake::upside_down;
    tie.mistake_size = total_ms / (std::abs(value) * period_ms());
    // A count below one, such as less than one frame, means that the time was in milliseconds.
    const bool is_in_ms = tie.mistake_size < 0.999 && meaning_->unit && meaning_->unit->prefix == 0;
    tie.scale = total_ms / std::abs(value) * (is_in_ms ? period_ms() : 1);
    return tie;
  }
  if (tie.is_rate) {
    tie.scale = std::abs(value) * total_ms;
    if (was_cut(summary.milliseconds, 0, summary)) tie.mistake = Mistake::cut;
    return tie;
  }
  tie.scale = std::abs(value) / total_ms;
  const double count = std::max(1.0, std::round(total_ms / (std::abs(value) * period_ms())));
  tie.items = std::round(count / summary.divisor);
  const double runs = summary.formula.statistic == Statistic::sum ? summary.formula.size() : 1;
  const bool is_in_trace = std::ranges::any_of(
      counts_in(*summary.formula.candidate, summary.formula.last - 1),
      [&](std::uint32_t own) { return own > 0 && std::fmod(own * runs, count) == 0; });
  // A count of thousands could also be a wrong unit, unless the program prints it.
  const bool is_named =
      meaning_->label.names_items &&
      (std::fmod(count, 1000) != 0 || std::ranges::any_of(sizes(), [&](std::uint64_t size) {
         return size >= 1000 && std::fmod(count, size) == 0;
       }));
  if (!is_in_trace && !is_named)
    tie.doubt = fmt::format(
        "it is its timer's time over {:.0f}, a count that the GPU's work does not show", count);
  return tie;
}

const std::vector<std::uint64_t>& Target::sizes() const {
  if (sizes_) return *sizes_;
  constexpr std::size_t reach = 400;
  std::vector<std::uint64_t>& sizes = sizes_.emplace();
  const std::string_view all = place_.series->stream->text;
  const auto is_in_series = [&](const char* at) {
    return std::ranges::binary_search(place_.series->numbers, at - all.data(), {},
                                      &PrintedNumber::offset);
  };
  const auto add = [&](std::string_view text) {
    for (const char* at = text.begin(); at != text.end();) {
      std::uint64_t size = 0;
      const char* const end = std::from_chars(at, text.end(), size).ptr;
      const bool is_whole = (at == text.begin() || at[-1] != '.') &&
                            (text.end() - end < 2 || *end != '.' || !is_digit(end[1]));
      // The number itself, or another row's, would make any round time fit.
      if (size > 2 && is_whole && !is_in_series(at)) sizes.push_back(size);
      at = std::max(end, at + 1);
    }
  };
  const std::string_view line = place_.series->line_of(place_.position);
  const auto line_start = static_cast<std::size_t>(line.data() - all.data());
  add(line);
  add(all.substr(0, std::min(reach, line_start)));
  if (line_start > reach) add(all.substr(line_start - reach, reach));
  return sizes;
}

}  // namespace gputrace
