// A printed rate of arithmetic or of bytes is above the card's peak, or beyond anything that it can
// do.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "launcher/counts/limits.h"
#include "launcher/counts/peaks.h"
#include "launcher/rules/rule.h"
#include "launcher/support/text.h"

namespace gputrace::impossible_rate {
namespace {

struct Excess {
  Severity severity{};
  std::string title;
  std::string message;
};

/// The highest rate that the hardware could ever reach, in the series' unit. Zero if unknown.
double absolute_peak_for(const Series& series, const Peaks& peaks) {
  if (series.kind != Meaning::Kind::rate || !series.unit || !series.reads_as_claim) return 0;
  const Unit& unit = *series.unit;
  if (counts_flops(unit)) return peaks.any_flops() * per_second_in(unit);
  return counts_bytes(unit) ? peaks.any_bytes() * per_second_in(unit) : 0;
}

bool is_a_percentage(const Claim& claim) {
  const std::string_view line = claim.series->line_of(claim.position);
  return trimmed({claim.series->text_of(claim.position).end(), line.end()}).starts_with('%');
}

std::optional<Excess> excess_of(const Claim& claim, const JudgedSoFar& judged, double utmost) {
  const Series& series = *claim.series;
  const auto is_above = [&](double limit) {
    return limit > 0 && std::ranges::all_of(series.readings(claim.position),
                                            [&](const Number& one) { return one.value > limit; });
  };
  const auto in_its_unit = [&](double value) {
    return fmt::format("{} {}", rounded(value), series.unit.value_or(Unit{}).name);
  };
  if (is_above(limits::room_above_any_peak * utmost)) {
    return Excess{Severity::error, "a printed rate is beyond the GPU",
                  fmt::format("Even at its very best, the hardware reaches no more than {}.",
                              in_its_unit(utmost))};
  }
  if (!judged.is_proved || judged.severity > Severity::note || judged.has_right_count)
    return std::nullopt;
  if (series.label.is_share_of_peak && is_a_percentage(claim) && is_above(100)) {
    return Excess{Severity::warning, "a share of the peak is above 100%",
                  "Its count of work is too high, or its peak is that of a slower card or type."};
  }
  const Peak* const peak = judged.peak.get();
  if (peak == nullptr || !is_above(peak->alarm)) return std::nullopt;
  return Excess{
      Severity::warning, "a printed rate is above the GPU's peak",
      peak->of == "memory"
          ? fmt::format("The memory gives at most {}, and each launch moves far more than "
                        "the cache holds.",
                        in_its_unit(peak->limit))
          : fmt::format("On dense data, these kernels can reach at most {}.",
                        in_its_unit(peak->limit))};
}

const Location* place_of(const Facts& facts, std::optional<std::size_t> timer) {
  if (timer || !facts.timers.empty()) return facts.timers[timer.value_or(0)].stop;
  const auto busy =
      std::ranges::find_if(facts.timelines, [](const Timeline* one) { return !one->work.empty(); });
  return &(*busy)->work.back().stack->site();
}

std::vector<Remark> remarks(const Facts& facts) {
  const Peaks peaks(facts.timelines);
  std::vector<Remark> found;
  std::map<const Series*, double> utmost_of;
  std::map<std::pair<const Location*, Severity>, std::size_t> by_place;
  for (std::size_t i = 0; i < facts.claims.size(); ++i) {
    const Claim& claim = facts.claims[i];
    const JudgedSoFar& judged = facts.judged[i];
    const auto [utmost, is_new] = utmost_of.try_emplace(claim.series);
    if (is_new) utmost->second = absolute_peak_for(*claim.series, peaks);
    const std::optional<Excess> excess =
        judged.severity < Severity::error ? excess_of(claim, judged, utmost->second) : std::nullopt;
    if (!excess) continue;
    const Location* const place = place_of(facts, judged.timer);
    const auto [entry, is_first] = by_place.try_emplace({place, excess->severity}, found.size());
    if (is_first) {
      found.push_back({.location = place,
                       .explanation = {excess->title, excess->message,
                                       "check the count of work and the unit, and that the timer "
                                       "holds all of the work that is counted"},
                       .printed_line = std::string(claim.series->line_of(claim.position)),
                       .severity = excess->severity});
    }
    ++found[entry->second].count;
    // Refute only tied numbers. An untied one may be a figure that the program just quotes.
    if (judged.is_proved) found[entry->second].objects_to.push_back(i);
  }
  return found;
}

}  // namespace

extern const Rule rule{.name = "impossible-rate", .remarks = remarks};

}  // namespace gputrace::impossible_rate
