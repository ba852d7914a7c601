#include "launcher/counts/work_counter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "launcher/counts/rounds.h"
#include "launcher/counts/sides.h"

namespace gputrace {
namespace {

using Result = CountCheck::Result;

std::span<const MeasuredRun> runs_in(const Formula& formula, std::span<const MeasuredRun> all) {
  return all.subspan(formula.first, formula.size());
}

/// The count that the program used, in the printed unit, for the time that the formula gives. The
/// formula may be a rival of the tie's own.
double count_behind(const Claim& claim, const Formula& formula) {
  const Tie& tie = *claim.tie;
  const double period_ms = claim.series->unit.value_or(Unit{.milliseconds = 1e3}).milliseconds;
  const double count =
      tie.is_rate ? tie.scale / period_ms : tie.summary.divisor * std::max(tie.items, 1.0);
  if (formula == tie.summary.formula) return count;
  const std::optional<Summary> time =
      Summarizer(*formula.candidate)
          .apply({.statistic = Statistic::sum}, formula.first, formula.last);
  const double ms = time.value_or(Summary{}).milliseconds /
                    (formula.statistic == Statistic::sum ? 1 : formula.size());
  return count * ms / (tie.summary.milliseconds * tie.summary.divisor);
}

/// How many runs the formula's time covers: all for a sum, and otherwise one.
double runs_in_its_time(const Formula& formula) {
  return formula.statistic == Statistic::sum ? formula.size() : 1;
}

double distance(double a, double b) { return std::abs(std::log(a / b)); }

/// How far a count is from the work, allowing each factor of 1000 in its prefix to be 1024.
double distance_with_prefix(double printed, double work, int prefix) {
  double least = distance(printed, work);
  for (int i = 1; i <= prefix; ++i)
    least = std::min(least, distance(printed * std::pow(1.024, i), work));
  return least;
}

/// The byte counts that a program may fairly use: any subset of the routes, with a copy within one
/// memory counted once or twice (read and write). The last two cover all routes.
std::vector<double> ways_to_count(const Contents& contents) {
  std::vector<double> ways;
  for (unsigned chosen = 1; chosen < 1U << route_count; ++chosen) {
    double sum = 0;
    double again = 0;
    for (std::size_t route = 0; route < route_count; ++route) {
      if ((chosen >> route & 1U) == 0) continue;
      sum += contents.bytes.at(route);
      if (static_cast<Route>(route) == Route::within_a_memory) again = contents.bytes.at(route);
    }
    if (sum > 0) ways.insert(ways.end(), {sum, sum + again});
  }
  return ways;
}

/// Options for comparing a count with the work of its runs.
struct Terms {
  /// The share of that work which the formula's time is for, as in a mean.
  double share = 1;
  /// The printed unit's power of 1000, such as 3 for GB.
  int prefix = 0;
  bool may_refute = false;
};

/// `ways` are the exact counts that would be right. A wrong count is reported against the nearer of
/// the last two, which are the totals.
void compare_exactly(std::span<const double> ways, Terms terms, CountCheck& check) {
  const int prefix = terms.prefix;
  const double printed = check.printed.value_or(0);
  const auto off = [&](double way) { return distance_with_prefix(printed, way, prefix); };
  const double nearest = std::ranges::min(ways, {}, off);
  if (off(nearest) <= limits::error_of_a_count) {
    check.observed = nearest;
    check.result = Result::right;
    return;
  }
  const std::span<const double> totals = ways.last(std::min<std::size_t>(ways.size(), 2));
  check.observed = std::ranges::min(totals, {}, off);
  if (!terms.may_refute || distance(printed, nearest) < std::log(limits::wrong_count)) return;
  check.result = Result::wrong;
  for (const double total : totals) {
    // Leaving 1000 repeats out of the count gives the same factor, and is not a wrong unit.
    for (const double factor : {1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9}) {
      if (distance_with_prefix(printed, total * factor, prefix) > limits::error_of_a_count ||
          distance(factor * check.repeats, 1) < limits::error_of_a_count)
        continue;
      check.observed = total;
      check.result = Result::wrong_unit;
    }
  }
}

void compare_with_contents(const Contents& contents, Terms terms, bool may_be_bits,
                           CountCheck& check) {
  const bool is_bytes = check.quantity == Quantity::bytes;
  std::vector<double> ways = is_bytes ? ways_to_count(contents) : std::vector{contents.flops};
  for (double& way : ways) way *= terms.share;
  check.source = is_bytes ? CountSource::transfers : CountSource::matrix_products;
  CountCheck as_bits = check;
  compare_exactly(ways, terms, check);
  if (!may_be_bits) return;
  as_bits.printed = check.printed.value_or(0) / 8;
  compare_exactly(ways, terms, as_bits);
  if (distance(as_bits.factor(), 1) < distance(check.factor(), 1)) check = as_bits;
}

/// Kernels pad and reread, so the counters refute only a count that is too high.
void compare_with_counters(const CountedWork& counted, const Contents& contents, Terms terms,
                           const Label& label, CountCheck& check) {
  const bool is_bytes = check.quantity == Quantity::bytes;
  auto [amount, most] = is_bytes ? counted.bytes : counted.flops;
  if (!(most > 0)) return;
  // The counters do not see transfers, and the program may count each as a read and a write.
  if (is_bytes) most += 2 * std::reduce(contents.bytes.begin(), contents.bytes.end());
  const bool may_be_meant =
      is_bytes ? contents.lacks_bytes || label.names_cache : label.names_sparsity;
  const double printed = check.printed.value_or(0);
  check.source = CountSource::counters;
  check.observed = amount * terms.share;
  if (distance_with_prefix(printed, amount * terms.share, terms.prefix) <=
      limits::error_of_counters) {
    check.result = Result::right;
  } else if (terms.may_refute && counted.is_telling && !may_be_meant &&
             printed >= limits::wrong_count * most * terms.share) {
    check.result = Result::wrong;
  }
}

bool has_formula(const Claim& claim) {
  const Tie& tie = *claim.tie;
  return tie.basis != Basis::replay && tie.basis != Basis::failed_read && !tie.summary.terms &&
         tie.mistake == Mistake::none && std::isnormal(tie.scale) &&
         std::isnormal(tie.summary.milliseconds);
}

/// The divisor of a duration, if it has one.
std::optional<CountCheck> check_mean(const Claim& claim, const Formula& formula) {
  if (!has_formula(claim)) return std::nullopt;
  const double count = count_behind(claim, formula);
  // A plain mean of several runs has no further divisor, so there is no count to check.
  if (count < 1.5) return std::nullopt;
  const double all = count * formula.size() / runs_in_its_time(formula);
  const CountCheck check = check_rounds(claim, formula, all);
  return claim.series->label.names_items ? CountCheck{Quantity::items, all} : check;
}

}  // namespace

WorkCounter::WorkCounter(std::span<const Timeline* const> timelines, std::span<const Rerun> reruns)
    : peaks_(timelines), samples_(reruns) {
  int processes = 0;
  for (const Timeline* timeline : timelines)
    processes += timeline->work.empty() ? 0 : timeline->job_size;
  has_several_processes_ = processes > 1;
}

WorkCounter::Measure WorkCounter::measure_of(const Series& series) {
  const auto [known, is_new] = measures_.try_emplace(&series);
  Measure& measure = known->second;
  if (!is_new || !series.unit || series.unit->kind != Unit::Kind::rate) return measure;
  measure.may_be_bits = counts_bits(*series.unit);
  measure.is_frames = counts_frames(*series.unit);
  if (counts_bytes(*series.unit) || measure.may_be_bits) measure.quantity = Quantity::bytes;
  if (counts_flops(*series.unit)) measure.quantity = Quantity::flops;
  if (counts_rounds(*series.unit)) measure.quantity = Quantity::rounds;
  return measure;
}

bool WorkCounter::can_visit(std::span<const MeasuredRun> runs) {
  for (const MeasuredRun& run : runs) {
    if (visits_left_ < 0) break;
    visits_left_ -= 1 + std::int64_t{run.range.value_or(WorkRange{}).size()};
  }
  return visits_left_ >= 0;
}

std::optional<Contents> WorkCounter::contents_behind(const Claim& claim, const Formula& formula,
                                                     std::span<const MeasuredRun> runs) {
  return has_formula(claim) && can_visit(runs)
             ? contents_of(runs, formula.statistic > Statistic::sum)
             : std::nullopt;
}

std::optional<Peak> WorkCounter::peak_for(const Claim& claim, std::span<const MeasuredRun> runs,
                                          trace::Precision counted) {
  const Series& series = *claim.series;
  const Measure measure = measure_of(series);
  if (measure.may_be_bits || claim.tie->summary.terms || !can_visit(runs)) return std::nullopt;
  const double unit = per_second_in(series.unit.value_or(Unit{}));
  const double rate = claim.reading().value / unit;
  std::optional<Peak> peak = measure.quantity == Quantity::flops
                                 ? peaks_.for_flops(runs, rate, series.label, counted)
                                 : peaks_.for_bytes(runs, rate, series.label);
  if (!peak) return std::nullopt;
  return Peak{peak->of, peaks_.is_one_device() ? peak->value * unit : 0, peak->limit * unit,
              peak->alarm * unit};
}

CheckedWork WorkCounter::check(const Claim& claim, const Formula& formula,
                               std::span<const MeasuredRun> all_runs) {
  const std::span<const MeasuredRun> runs = runs_in(formula, all_runs);
  const Measure measure = measure_of(*claim.series);
  const bool counts_work = claim.is_rate() && measure.quantity >= Quantity::bytes;
  const std::optional<Contents> contents =
      counts_work || samples_.has_results() ? contents_behind(claim, formula, runs) : std::nullopt;
  const std::vector<LaunchSample> samples =
      contents && samples_.has_results() && (counts_work || contents->is_only_products())
          ? samples_.of(runs)
          : std::vector<LaunchSample>();
  CheckedWork work{.has_zero_inputs =
                       contents && contents->is_only_products() && samples_.are_on_zeros(samples)};
  if (!claim.is_rate()) {
    work.count = check_mean(claim, formula);
    return work;
  }

  CountCheck& check = work.count.emplace(CountCheck{measure.quantity});
  const std::optional<CountedWork> counted = samples_.counted(samples);
  if (counts_work) work.peak = peak_for(claim, runs, counted.value_or(CountedWork{}).precision);
  if (!has_formula(claim)) return work;
  const double count = count_behind(claim, formula);
  const double share = runs_in_its_time(formula) / formula.size();
  if (!counts_work) {
    check.printed = count;
    if (measure.quantity == Quantity::rounds) check = check_rounds(claim, formula, count / share);
    if (measure.is_frames) check = check_frames(formula, count / share);
    return work;
  }

  const int prefix = claim.series->unit.value_or(Unit{}).prefix;
  check.printed = count * std::pow(1000, prefix);
  check.repeats = repeats_in(formula) * runs_in_its_time(formula);
  if (!contents) return work;
  const Terms terms{
      share, prefix,
      !contents->has_concurrent_work && !has_several_processes_ && holds_only_gpu_work(runs)};
  if (measure.quantity == Quantity::bytes ? contents->is_only_transfers()
                                          : contents->is_only_products()) {
    compare_with_contents(*contents, terms, measure.may_be_bits, check);
  } else if (counted && !measure.may_be_bits) {
    compare_with_counters(*counted, *contents, terms, claim.series->label, check);
  }
  return work;
}

std::shared_ptr<const Audit> WorkCounter::audit(
    const Claim& claim, const std::array<std::span<const MeasuredRun>, 2>& runs) {
  return can_visit(runs[0]) && can_visit(runs[1])
             ? std::make_shared<const Audit>(audit_sides(claim, runs))
             : nullptr;
}

WorkCounter::Inspection WorkCounter::launches_to_inspect(const Claim& claim,
                                                         std::span<const MeasuredRun> all_runs,
                                                         bool with_counters) {
  const Formula& formula = claim.tie->summary.formula;
  const std::span<const MeasuredRun> runs = runs_in(formula, all_runs);
  const Quantity quantity = claim.is_rate() ? measure_of(*claim.series).quantity : Quantity::items;
  // In a multi-process job a kernel may wait for other ranks, so do not read counters there.
  with_counters = with_counters && quantity >= Quantity::bytes && !has_several_processes_;
  if (!with_counters && runs.front().timeline->products.empty()) return {};
  const std::optional<Contents> contents = contents_behind(claim, formula, runs);
  if (!contents) return {};
  Inspection inspection;
  if (contents->is_only_products()) inspection.action = trace::action::sample_inputs;
  if (with_counters && !contents->has_concurrent_work &&
      (!contents->is_only_products() || quantity == Quantity::bytes))
    inspection.action |= trace::action::read_counters;
  if (inspection.action == 0) return {};
  for (const LaunchSample& sample : samples_.of(runs)) inspection.launches.push_back(sample.place);
  return inspection;
}

std::string_view name_of(Quantity quantity) {
  return std::array{"items", "rounds", "bytes", "flops"}.at(static_cast<std::size_t>(quantity));
}

std::string_view name_of(CountSource source) {
  return std::array{"program", "rounds", "transfers", "matrix-products", "counters"}.at(
      static_cast<std::size_t>(source));
}

}  // namespace gputrace
