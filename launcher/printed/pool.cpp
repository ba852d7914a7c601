#include "launcher/printed/pool.h"

#include <algorithm>
#include <cmath>

namespace gputrace {
namespace {

/// A search looks at this many entries on each side. Where more fit, none is significant.
constexpr std::ptrdiff_t most_neighbours = 64;
/// Of a longer run of samples, this many at each end can be found by themselves.
constexpr std::uint32_t most_single_samples = 500;

std::uint32_t size_of(const Candidate& candidate) {
  return static_cast<std::uint32_t>(candidate.samples.size());
}

}  // namespace

Pool::Pool(std::span<Candidate* const> candidates, std::size_t labelled_series)
    : candidates_(candidates) {
  for (Candidate* candidate : candidates) {
    if (candidate->samples.empty()) continue;
    ++rivals_[static_cast<std::size_t>(candidate->standing)];
    add(*candidate);
  }
  // A program with several timers is expected to print several times.
  auto& [timers, plausible, possible, remote] = rivals_;
  remote = 64 * (remote + possible + plausible + timers);
  possible = 4 * (possible + plausible + timers);
  plausible = 1.25 * (plausible + timers);
  timers = std::max(1.0, timers / std::max(1.0, static_cast<double>(labelled_series)));
  std::ranges::sort(summaries_, {}, &Entry::milliseconds);
  std::ranges::sort(single_samples_, {}, &Entry::milliseconds);
}

void Pool::add(Candidate& candidate) {
  const auto add_to = [&](std::vector<Entry>& entries, const Summary& summary) {
    if (std::isnan(summary.milliseconds)) return;
    entries.push_back({std::abs(summary.milliseconds), &candidate, summary});
  };
  const std::uint32_t count = size_of(candidate);
  for (const Summary& summary : summaries_of(candidate, 0, count)) add_to(summaries_, summary);
  const double rarity = 4.0 * std::min(count, 2 * most_single_samples);
  for (std::uint32_t i = 0; i < count; ++i) {
    if (i == most_single_samples) i = std::max(i, count - most_single_samples);
    add_to(single_samples_, {candidate.samples[i].milliseconds, rarity, 1, i, i + 1, {}});
  }
}

Fit Pool::fit_to(std::span<const Claim> claims, Candidate& candidate,
                 const Summary& summary) const {
  Fit best{.candidate = &candidate, .summary = summary};
  for (const Claim& claim : claims) {
    const double chance = claim.chance(summary, candidate.source) * summary.rarity *
                          rivals_[static_cast<std::size_t>(candidate.standing)] *
                          static_cast<double>(claims.size());
    if (chance >= best.chance) continue;
    best.chance = chance;
    best.unit = claim.unit;
  }
  return best;
}

Fit Pool::fit(const PrintedNumber& number, Units units) const {
  Fit best;
  const std::vector<Claim> claims = claims_of(number, units);
  for (const Claim& claim : claims) {
    const double reach = claim.reach();
    for (const std::vector<Entry>* entries : {&summaries_, &single_samples_}) {
      const auto find = [&](double ms) {
        return std::ranges::lower_bound(*entries, ms, {}, &Entry::milliseconds);
      };
      const auto low = find(claim.milliseconds - reach);
      const auto middle = find(claim.milliseconds);
      const auto high = find(claim.milliseconds + reach);
      for (auto entry = middle - std::min(most_neighbours, middle - low);
           entry != middle + std::min(most_neighbours, high - middle); ++entry) {
        const Fit found = fit_to(claims, *entry->candidate, entry->summary);
        if (found.chance < best.chance) best = found;
      }
    }
  }
  return best;
}

std::vector<Fit> Pool::fit_in_order(const Series& series, Units units) const {
  std::vector<Fit> best;
  for (Candidate* candidate : candidates_) {
    std::vector<Fit> fits = fit_in_order(series, units, *candidate);
    if (!fits.empty() && (best.empty() || fits.front().chance < best.front().chance))
      best = std::move(fits);
  }
  return best;
}

std::vector<Fit> Pool::fit_in_order(const Series& series, Units units, Candidate& candidate) const {
  const auto count = static_cast<std::uint32_t>(series.numbers.size());
  if (count < 2 || size_of(candidate) < count) return {};
  // Samples that do not fill a block are warm-ups, so the blocks end with the last sample.
  const std::uint32_t block = size_of(candidate) / count;
  const std::uint32_t start = size_of(candidate) % count;
  const auto summaries_at = [&](std::uint32_t i) {
    return summaries_of(candidate, start + i * block, start + (i + 1) * block);
  };

  const std::vector<Claim> last_claims = claims_of(series.numbers.back(), units);
  const std::vector<Summary> last_summaries = summaries_at(count - 1);
  std::vector<std::size_t> kinds;
  for (std::size_t kind = 0; kind < last_summaries.size(); ++kind) {
    if (std::isfinite(fit_to(last_claims, candidate, last_summaries[kind]).chance))
      kinds.push_back(kind);
  }
  for (std::uint32_t i = 0; i < count && !kinds.empty(); ++i) {
    const std::vector<Claim> claims = claims_of(series.numbers[i], units);
    if (claims.empty()) continue;
    const std::vector<Summary> summaries = summaries_at(i);
    std::erase_if(kinds, [&](std::size_t kind) {
      return std::isinf(fit_to(claims, candidate, summaries[kind]).chance);
    });
  }
  if (kinds.empty()) return {};

  // Timings cluster, so the numbers are not independent. Only a change that both make is evidence.
  constexpr double chance_of_same_change = 0.3;
  std::vector<Fit> fits;
  double closest = 1;
  double changes = 1;
  for (std::uint32_t i = 0; i < count; ++i) {
    const PrintedNumber& number = series.numbers[i];
    fits.push_back(fit_to(claims_of(number, units), candidate, summaries_at(i)[kinds.front()]));
    closest = std::min(closest, fits.back().chance);
    if (i > 0 && fits.back().unit != nullptr &&
        number.readings.front().value != series.numbers[i - 1].readings.front().value) {
      changes *= chance_of_same_change;
    }
  }
  const Unit* const unit = fits.back().unit;
  for (Fit& found : fits) {
    found.chance = closest * changes;
    found.unit = unit;
  }
  return fits;
}

bool Pool::has_value_within(double low_ms, double high_ms) const {
  return std::ranges::any_of(std::array{&summaries_, &single_samples_}, [&](const auto* entries) {
    const auto found = std::ranges::lower_bound(*entries, low_ms, {}, &Entry::milliseconds);
    return found != entries->end() && found->milliseconds <= high_ms;
  });
}

}  // namespace gputrace
