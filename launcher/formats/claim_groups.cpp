#include "launcher/formats/claim_groups.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace gputrace {
namespace {

/// The most rows for wrong numbers with one verdict: in all, and from one print statement.
constexpr std::size_t most_wrong = 12;
constexpr std::size_t most_wrong_alike = 6;
/// Up to this many numbers from one print statement are likely named variants, and each gets a row.
constexpr std::size_t most_unfolded = 4;

using Statements = std::map<std::size_t, std::vector<const JudgedClaim*>>;
using Groups = std::vector<ClaimGroup>;

Statements statements_of(const Report& report, ClaimVerdict verdict) {
  Statements all;
  for (const JudgedClaim& claim : report.claims) {
    if (claim.verdict == verdict) all[claim.series].push_back(&claim);
  }
  return all;
}

/// Every statement gets a row before any gets a second.
Groups sample(const Statements& statements, std::size_t listed, bool takes_all) {
  takes_all = takes_all || listed <= most_wrong;
  std::multimap<std::size_t, const JudgedClaim*> by_turn;
  for (const auto& [series, claims] : statements) {
    for (std::size_t i = 0; i < claims.size() && (takes_all || i < most_wrong_alike); ++i)
      by_turn.emplace(i, claims[i]);
  }
  Groups groups;
  for (const auto& [turn, claim] : by_turn | std::views::take(takes_all ? listed : most_wrong))
    groups.push_back({claim->verdict, 1, claim});
  return groups;
}

/// Folds a print statement's numbers into one row, starting with the statements that have the most.
/// Statements with equally many numbers are either all folded or all listed.
Groups fold(const Statements& statements, std::size_t listed, std::size_t most_rows) {
  std::vector<std::span<const JudgedClaim* const>> by_size;
  for (const auto& [series, claims] : statements) by_size.emplace_back(claims);
  std::ranges::stable_sort(by_size, std::greater(), [](auto claims) { return claims.size(); });
  Groups groups;
  std::size_t fewest_folded = most_unfolded + 1;
  for (std::size_t rows = listed; const auto claims : by_size) {
    if (rows > most_rows || claims.size() >= fewest_folded) {
      fewest_folded = std::min(fewest_folded, claims.size());
      groups.push_back({claims.back()->verdict, claims.size(), claims.back()});
      rows -= claims.size() - 1;
      continue;
    }
    for (const JudgedClaim* claim : claims) groups.push_back({claim->verdict, 1, claim});
  }
  return groups;
}

std::size_t count_of(const Groups& groups) {
  std::size_t count = 0;
  for (const ClaimGroup& group : groups) count += group.count;
  return count;
}

}  // namespace

std::vector<ClaimGroup> group_claims(const Report& report, std::optional<std::size_t> most_rows) {
  Groups all;
  std::size_t left = most_rows.value_or(0);
  for (const ClaimVerdict verdict : all_claim_verdicts | std::views::reverse) {
    const Statements statements = statements_of(report, verdict);
    const auto listed =
        static_cast<std::size_t>(std::ranges::count(report.claims, verdict, &JudgedClaim::verdict));
    const bool is_folded = most_rows && verdict < ClaimVerdict::doubtful;
    // The confirmed ones keep up to half of the rows.
    const std::size_t room =
        verdict == ClaimVerdict::confirmed
            ? left
            : left - std::min(left / 2, report.claim_counts[ClaimVerdict::confirmed]);
    Groups groups =
        is_folded ? fold(statements, listed, room) : sample(statements, listed, !most_rows);
    std::ranges::sort(groups, {}, &ClaimGroup::last);
    const std::size_t total = report.claim_counts[verdict];
    if (is_folded && groups.size() + (listed < total ? 1 : 0) > room)
      groups.resize(std::max<std::size_t>(room, 1) - 1);
    if (const std::size_t rest = total - count_of(groups); rest > 0)
      groups.push_back({verdict, rest});
    if (is_folded) left -= std::min(left, groups.size());
    all.insert(all.end(), groups.begin(), groups.end());
  }
  return all;
}

}  // namespace gputrace
