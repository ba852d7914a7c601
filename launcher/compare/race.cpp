#include "launcher/compare/race.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "launcher/support/statistics.h"

namespace gputrace {
namespace {

/// The chance that any row's interval is ever wrong. It is split among the rows (Bonferroni).
constexpr double risk = 0.05;
/// A smaller difference is not reported as a change.
constexpr double least_difference = 0.01;
/// Two times are the same if they surely lie this close. An interval is tight if it is no wider
/// than this, or than half of the change.
constexpr double closeness = 0.02;

void judge(RaceRow& row, double own_risk) {
  std::vector<double> ratios;
  std::ranges::transform(row.own_times, row.first_times, std::back_inserter(ratios),
                         std::divides());
  row.ratio = median(ratios);
  row.interval = interval_for_median(std::move(ratios), own_risk);
  if (!row.ratio) return;
  row.verdict = Change::Verdict::too_noisy;
  if (!row.interval) return;
  const auto [low, high] = *row.interval;
  if (low > 1 && *row.ratio >= 1 + least_difference) {
    row.verdict = Change::Verdict::slower;
  } else if (high < 1 && *row.ratio <= 1 - least_difference) {
    row.verdict = Change::Verdict::faster;
  } else if (low >= 1 - closeness && high <= 1 + closeness) {
    row.verdict = Change::Verdict::same;
  }
}

bool is_tight(const RaceRow& row) {
  return row.interval && row.verdict != Change::Verdict::too_noisy &&
         std::log(row.interval->high / row.interval->low) <=
             std::max(closeness, std::abs(std::log(row.ratio.value_or(1))) / 2);
}

}  // namespace

std::string name_of_command(std::size_t position) {
  return position < 26 ? std::string(1, static_cast<char>('A' + position))
                       : fmt::format("#{}", position + 1);
}

Race::Race(std::span<const Report* const> reports) : reports_(reports.begin(), reports.end()) {
  for (std::size_t i = 1; i < reports.size(); ++i) {
    traced.push_back(compare(*reports[0], *reports[i]));
    for (ClaimPair& pair : pair_claims(*reports[0], *reports[i])) {
      std::string objection = pair.objection(name_of_command(0), name_of_command(i));
      rows.push_back({i, std::move(pair), std::move(objection)});
    }
  }
}

void Race::add(const Round& round) {
  ++rounds;
  const auto ranked =
      std::ranges::count_if(rows, [](const RaceRow& row) { return row.objection.empty(); });
  for (RaceRow& row : rows) {
    const auto time_in = [&](std::size_t command, std::span<const JudgedClaim* const> claims) {
      std::vector<double> times;
      for (const JudgedClaim* claim : claims) {
        const std::optional<double> value =
            round[command][static_cast<std::size_t>(claim - reports_[command]->claims.data())];
        if (value > 0 && std::isfinite(*value)) times.push_back(row.claims.time_of(*claim, *value));
      }
      return median(std::move(times));
    };
    const std::optional<double> first = time_in(0, row.claims.before);
    const std::optional<double> own = time_in(row.command, row.claims.after);
    if (!row.objection.empty() || !first || !own) continue;
    row.first_times.push_back(*first);
    row.own_times.push_back(*own);
    judge(row, risk / static_cast<double>(ranked));
  }
}

bool Race::is_settled() const {
  // After this many untraced runs, stop waiting for a number that none of them has printed.
  constexpr std::size_t patience = 3;
  return std::ranges::all_of(rows, [&](const RaceRow& row) {
    return !row.objection.empty() || is_tight(row) || (!row.ratio && rounds >= patience);
  });
}

std::vector<std::string> Race::regressions(double percent) const {
  std::vector<std::string> reasons;
  for (const RaceRow& row : rows) {
    const std::string what =
        fmt::format("{}'s \"{}\"", name_of_command(row.command),
                    row.claims.label.empty() ? row.claims.unit() : row.claims.label);
    const double change = 100 * (row.ratio.value_or(1) - 1);
    if (!row.objection.empty()) reasons.push_back(fmt::format("{} is {}", what, row.objection));
    if (!row.claims.can_gate()) continue;
    if (!row.interval) reasons.push_back(what + " has too few rounds; raise --max-time");
    if (row.verdict == Change::Verdict::slower && change > percent)
      reasons.push_back(fmt::format("{} is {:.1f}% slower", what, change));
  }
  // Tracing distorts the timers but hardly the kernels, so only GPU times of traced runs are gated.
  for (Comparison one : traced) {
    one.claims.clear();
    for (TimerChange& timer : one.timers) timer.reported.verdict = Change::Verdict::unknown;
    std::ranges::move(gputrace::regressions(one, percent), std::back_inserter(reasons));
  }
  return reasons;
}

}  // namespace gputrace
