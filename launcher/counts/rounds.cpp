#include "launcher/counts/rounds.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "launcher/counts/limits.h"

namespace gputrace {
namespace {

using Result = CountCheck::Result;

bool is_near_whole(double count) {
  return count > 0.5 && std::abs(count - std::round(count)) < 0.001 * std::min(count, 10.0);
}

/// Every count that a program could reasonably use as the number of rounds in these runs.
std::set<double> possible_rounds(const Formula& runs) {
  std::set<double> all;
  for (const std::uint32_t count : counts_in(*runs.candidate, runs.last - 1)) {
    if (count > 0) all.insert(static_cast<double>(count) * runs.size());
  }
  return all;
}

/// Whether `count` is plausible for `rounds`. A round may take several launches, or process a batch
/// of items, and the last batch may not be full.
bool may_be_meant(double count, double rounds) {
  if (count < rounds)
    return 2 * count <= rounds || std::fmod(rounds, count) <= limits::spare_launches;
  return std::ranges::any_of(std::array{std::floor(count / rounds), std::ceil(count / rounds)},
                             [&](double batch) { return std::abs(count / batch - rounds) < 1; });
}

/// A rate that takes milliseconds or microseconds for seconds counts a fraction of a round.
void find_wrong_unit(double rounds, CountCheck& check) {
  const double printed = check.printed.value_or(0);
  for (const double factor : {1e3, 1e6}) {
    if (printed > 0.99 || !is_near_whole(printed * factor / rounds)) continue;
    check.observed = printed * factor;
    check.source = CountSource::rounds;
    check.result = Result::wrong_unit;
    return;
  }
}

}  // namespace

double repeats_in(const Formula& runs) {
  return std::max<std::uint32_t>(counts_in(*runs.candidate, runs.last - 1)[2], 1);
}

CountCheck check_rounds(const Claim& claim, const Formula& runs, double printed) {
  const double size = runs.size();
  CountCheck check{Quantity::rounds, printed};
  check.repeats = repeats_in(runs) * size;
  if (!is_near_whole(printed)) {
    find_wrong_unit(check.repeats, check);
    return check;
  }
  const double count = *(check.printed = std::round(printed));
  const auto observe = [&](double rounds, Result result) {
    check.observed = rounds;
    check.source = CountSource::rounds;
    check.result = result;
    return check;
  };
  std::set<double> possible = possible_rounds(runs);
  if (possible.contains(count)) return observe(count, Result::right);
  const double rows = claim.position + 1;
  if (count > 1 && rows > 1 && std::fmod(size, rows) == 0 && possible.contains(count * rows))
    return observe(count * rows, Result::misses_earlier_rows);
  // Digits alone fit the time over some wrong count too easily.
  if (claim.tie->basis != Basis::value || !(claim.is_rate() || claim.series->label.is_per_item))
    return check;
  // Detects warm-ups that are left out of the sum but still counted in its divisor.
  const bool counts_all_runs = size > 1 && claim.series->size() == 1 &&
                               count == runs.candidate->size() &&
                               runs.last == runs.candidate->size();
  if (size == 1) possible.erase(1);
  if (possible.empty() || (!counts_all_runs && std::ranges::any_of(possible, [&](double rounds) {
        return may_be_meant(count, rounds);
      })))
    return check;
  const auto distance = [&](double rounds) { return std::abs(std::log(rounds / count)); };
  const double nearest = counts_all_runs ? size : std::ranges::min(possible, {}, distance);
  return observe(nearest, distance(nearest) >= std::log(limits::wrong_count) ? Result::wrong
                                                                             : Result::not_checked);
}

CountCheck check_frames(const Formula& runs, double printed) {
  CountCheck check{Quantity::items, printed};
  check.repeats = repeats_in(runs) * runs.size();
  find_wrong_unit(check.repeats, check);
  return check;
}

}  // namespace gputrace
