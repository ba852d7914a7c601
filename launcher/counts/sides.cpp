#include "launcher/counts/sides.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "launcher/counts/kernels.h"
#include "launcher/counts/limits.h"
#include "launcher/counts/rounds.h"
#include "launcher/output/label.h"

namespace gputrace {
namespace {

using trace::Precision;

bool moves_it(double factor) { return std::max(factor, 1 / factor) >= limits::unfair_move; }

struct RatioSide {
  RatioSide(const Term& term, std::span<const MeasuredRun> own)
      : time(term.summary), runs(own), kernels(kernels_in(own)) {
    const Formula& formula = time.formula;
    const double divisor =
        time.divisor * (term.tie != nullptr ? std::max(term.tie->items, 1.0) : 1);
    // A rate's own count already allows for its repeats, so they are counted only for a duration.
    if (term.tie == nullptr || !term.tie->is_rate)
      repeats = repeats_in(formula) * (formula.statistic == Statistic::sum ? formula.size() : 1) /
                divisor;
    Runs pointers;
    for (const MeasuredRun& run : runs) {
      pointers.push_back(&run);
      for (const PartName& name : all_parts)
        split[name.part] += run.split.value_or(Split{})[name.part];
    }
    is_flushed = flushes_cache(pointers);
  }

  /// Its time by another statistic, or from another time of each run. NaN if one is unknown.
  [[nodiscard]] double time_by(Formula formula, const auto& of_run) const {
    std::vector<double> values;
    for (const MeasuredRun& run : runs) values.push_back(of_run(run).value_or(NAN));
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;
    return formula.of(std::move(values)) / time.divisor;
  }

  [[nodiscard]] std::string_view statistic() const {
    const Formula& formula = time.formula;
    if (formula.size() == 1) return "";
    if (formula.statistic != Statistic::quantile) return "the mean";
    if (formula.position == 0) return "the best";
    return std::abs(2 * formula.position - (formula.size() - 1)) <= 1 ? "the median" : "a tail";
  }

  /// The type of its longest kernel whose type is known.
  [[nodiscard]] Precision type() const {
    std::pair<double, Precision> longest;
    for (const auto& [name, use] : kernels) {
      if (const Precision own = sure_type_of(name, use); own > Precision::other)
        longest = std::max(longest, {use.nanoseconds, own});
    }
    return longest.second;
  }

  [[nodiscard]] bool has_share(double part_ms) const {
    return part_ms > limits::share_of_copies * split.total();
  }

  const Summary& time;
  std::span<const MeasuredRun> runs;
  std::map<std::string, KernelUse> kernels;
  /// The number of repeats that its time covers. Zero if unknown.
  double repeats = 0;
  Split split;
  bool is_flushed = false;
};

/// Whether both sides run the same kernels at the same sizes. With `as_long`, each launch must also
/// take about as long on both, and at least limits::telling_length.
bool have_the_same_kernels(const RatioSide& a, const RatioSide& b, bool as_long) {
  return !a.kernels.empty() &&
         std::ranges::equal(a.kernels, b.kernels, [&](const auto& x, const auto& y) {
           const double length = x.second.nanoseconds / x.second.launches;
           return x.first == y.first && x.second.size == y.second.size &&
                  (!as_long || (length >= limits::telling_length &&
                                !moves_it(length * y.second.launches / y.second.nanoseconds)));
         });
}

bool names_precision(const Claim& claim) {
  const std::string_view all = claim.series->stream->text;
  // A table names its modes in the heading, or in the rows above.
  constexpr std::size_t reach = 600;
  const std::string_view line = claim.series->line_of(claim.position);
  const auto end = static_cast<std::size_t>(line.data() - all.data()) + line.size();
  return label_of(all.substr(end - std::min(end, reach), std::min(end, reach))).names_precision;
}

class Auditor {
 public:
  Auditor(const Claim& claim, const Ratio& ratio, const RatioSide& a, const RatioSide& b)
      : claim_(claim), ratio_(ratio), a_(a), b_(b) {}

  Audit audit() {
    const auto note_if = [&](bool differs, Difference difference) {
      if (differs) audit_.differences.push_back(difference);
      return differs;
    };
    const auto is_cold = [](const RatioSide& side) {
      return side.has_share(side.split.sum_of(set_up_parts));
    };
    const auto has_copies = [](const RatioSide& side) {
      return side.has_share(side.split[Part::copies]);
    };
    note_if(is_cold(a_) != is_cold(b_), Difference::warm_up);
    if (note_if(a_.repeats > 0 && b_.repeats > 0 && a_.repeats != b_.repeats, Difference::repeats))
      weigh_repeats();
    // A single run is treated as a mean, since it may be one long loop.
    const auto statistic_of = [](const RatioSide& side) {
      return side.statistic().empty() ? "the mean" : side.statistic();
    };
    if (note_if(statistic_of(a_) != statistic_of(b_), Difference::statistic)) weigh_statistic();
    note_if(has_copies(a_) != has_copies(b_), Difference::copies);
    if (note_if(a_.type() != b_.type() && std::min(a_.type(), b_.type()) > Precision::other,
                Difference::precision))
      weigh_precision();
    if (note_if(a_.is_flushed != b_.is_flushed, Difference::cache_flush)) weigh_flush();

    const auto busy_ms = [](const RatioSide& side) {
      return side.time_by(side.time.formula,
                          [](const MeasuredRun& run) { return run.truth.busy_ms; });
    };
    const double by_gpu = ratio_.number_for(ratio_.quotient_of(busy_ms(a_), busy_ms(b_)));
    if (std::isfinite(by_gpu)) audit_.by_gpu = by_gpu;
    return audit_;
  }

 private:
  [[nodiscard]] double quotient() const {
    return ratio_.quotient_of(a_.time.milliseconds, b_.time.milliseconds);
  }

  /// False for a part's share of a whole, or a timer's best against its own mean: those do not
  /// compare two implementations.
  [[nodiscard]] bool is_a_comparison() const {
    const bool overlap = a_.runs.front().start_time <= b_.runs.front().start_time
                             ? b_.runs.front().start_time < a_.runs.front().stop_time
                             : a_.runs.front().start_time < b_.runs.front().stop_time;
    return (claim_.series->reads_as_claim || claim_.series->ratio == Meaning::Ratio::factor) &&
           !(overlap && a_.runs.front().host) && a_.runs.data() != b_.runs.data();
  }

  void object(Difference difference, std::array<std::string, 2> sides,
              std::optional<double> fair_quotient = {}) {
    if (audit_.unfair || !is_a_comparison() || !moves_it(quotient() / fair_quotient.value_or(1)))
      return;
    audit_.unfair = difference;
    audit_.sides = std::move(sides);
    if (fair_quotient) audit_.fair = ratio_.number_for(*fair_quotient);
  }

  /// Unequal repeats are unfair only with the same kernels. Others may do the job in fewer
  /// launches.
  void weigh_repeats() {
    if (!have_the_same_kernels(a_, b_, true)) return;
    object(Difference::repeats, {fmt::format("{:g}", a_.repeats), fmt::format("{:g}", b_.repeats)},
           quotient() * b_.repeats / a_.repeats);
  }

  void weigh_statistic() {
    const bool is_first_best = a_.statistic() == "the best";
    const RatioSide& best = is_first_best ? a_ : b_;
    const RatioSide& other = is_first_best ? b_ : a_;
    if (best.statistic() != "the best" || other.statistic().empty() ||
        other.statistic() == "a tail")
      return;
    Formula like = other.time.formula;
    like.position *=
        static_cast<double>(best.runs.size() - 1) / static_cast<double>(other.runs.size() - 1);
    if (like.statistic == Statistic::sum) like.statistic = Statistic::mean;
    const double factor = best.time_by(like, [](const MeasuredRun& run) {
      return run.reported_ms;
    }) / best.time.milliseconds;
    if (!std::isfinite(factor)) return;
    object(Difference::statistic, {std::string(a_.statistic()), std::string(b_.statistic())},
           quotient() * (is_first_best ? factor : 1 / factor));
  }

  /// Only TF32 against fp32 is unfair. Other types are explicit in the code, but TF32 is a setting
  /// that is easily left on.
  void weigh_precision() {
    const bool is_first_narrow = a_.type() == Precision::tf32;
    if (std::minmax({a_.type(), b_.type()}) == std::pair(Precision::fp32, Precision::tf32) &&
        (quotient() < 1) == is_first_narrow && !names_precision(claim_))
      object(Difference::precision,
             {std::string(name_of(a_.type())), std::string(name_of(b_.type()))});
  }

  void weigh_flush() {
    const auto state_of = [](const RatioSide& side) { return side.is_flushed ? "cold" : "warm"; };
    if (have_the_same_kernels(a_, b_, false) && (quotient() > 1) == a_.is_flushed &&
        !label_of(claim_.series->line_of(claim_.position)).names_cache)
      object(Difference::cache_flush, {state_of(a_), state_of(b_)});
  }

  const Claim& claim_;
  const Ratio& ratio_;
  const RatioSide& a_;
  const RatioSide& b_;
  Audit audit_;
};

}  // namespace

Audit audit_sides(const Claim& claim, const std::array<std::span<const MeasuredRun>, 2>& runs) {
  const std::vector<Term>& terms = *claim.tie->summary.terms;
  const RatioSide first(terms[0], runs[0]);
  const RatioSide second(terms[1], runs[1]);
  const Ratio ratio = claim.tie->ratio.value_or(Ratio{});
  return Auditor(claim, ratio, first, second).audit();
}

std::string_view name_of(Difference difference) {
  return std::array{"warm-up", "repeats", "statistic", "copies", "precision", "cache-flush"}.at(
      static_cast<std::size_t>(difference));
}

}  // namespace gputrace
