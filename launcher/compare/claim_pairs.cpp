#include "launcher/compare/claim_pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "launcher/compare/pairing.h"
#include "launcher/output/label.h"
#include "launcher/support/units.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

struct ClaimGroup {
  /// The matching timer in the old run, or null.
  const TimerSummary* timer = nullptr;
  /// Its position among the claims that have the same label in one printed line.
  int place = 0;
  std::vector<const JudgedClaim*> claims;
  bool is_paired = false;

  [[nodiscard]] std::string kind() const {
    return claims.front()->is_rate ? claims.front()->unit + '/' : "";
  }
  /// What two groups must share to be paired. Level 0: the timer and the label. Level 1: the label.
  /// Level 2: only that both are durations, or rates of one unit.
  [[nodiscard]] auto key(int level) const {
    return std::tuple(level == 0 ? timer : nullptr, level < 2 ? claims.front()->label : "", kind(),
                      level < 2 ? place : 0);
  }
};

/// `old_timers` gives, for each of the report's timers, the matching one in the old run.
std::vector<ClaimGroup> group_claims(const Report& report,
                                     std::span<const TimerSummary* const> old_timers) {
  std::vector<ClaimGroup> groups;
  std::map<std::tuple<std::optional<std::size_t>, std::string, std::string, int>, std::size_t>
      known;
  const JudgedClaim* previous = nullptr;
  int place = 0;
  for (const JudgedClaim& claim : report.claims) {
    const bool goes_on = previous != nullptr && previous->series != claim.series &&
                         previous->line == claim.line && previous->label == claim.label;
    place = goes_on ? place + 1 : 0;
    previous = &claim;
    // Nothing says which way a score or a ratio is better.
    if (claim.is_ratio || claim.is_other ||
        (!std::isnormal(claim.value) && claim.verdict != ClaimVerdict::refuted))
      continue;
    ClaimGroup own{claim.timer ? old_timers[*claim.timer] : nullptr, place, {&claim}};
    const auto [entry, is_new] =
        known.try_emplace({claim.timer, claim.label, own.kind(), place}, groups.size());
    if (is_new) {
      groups.push_back(std::move(own));
    } else {
      groups[entry->second].claims.push_back(&claim);
    }
  }
  return groups;
}

std::string label_of_pair(const JudgedClaim& before, const JudgedClaim& after,
                          const Report& report) {
  const std::string label =
      before.label == after.label ? after.label : fmt::format("{}, {}", before.label, after.label);
  const std::string shape = after.timer ? report.timers[*after.timer].shape : "";
  return std::string(
      trimmed(label.find(shape) != npos ? label : fmt::format("{} ({})", label, shape)));
}

double milliseconds_in(const JudgedClaim& claim) {
  return suffix_of(claim.unit).unit.value_or(Unit{}).milliseconds;
}

}  // namespace

double ClaimPair::time_of(const JudgedClaim& claim, double value) const {
  return claim.is_rate ? 1 / value
                       : value * milliseconds_in(claim) / milliseconds_in(*after.back());
}

double ClaimPair::number_for(double time) const { return after.back()->is_rate ? 1 / time : time; }

std::string ClaimPair::objection(std::string_view first, std::string_view second) const {
  for (const auto& [name, claims] : {std::pair(second, &after), {first, &before}}) {
    const auto wrong = std::ranges::find(*claims, ClaimVerdict::refuted, &JudgedClaim::verdict);
    if (wrong != claims->end()) return fmt::format("wrong in {}: {}", name, (*wrong)->rule);
  }
  return {};
}

bool ClaimPair::is_confirmed() const {
  const auto is_so = [](const JudgedClaim* claim) {
    return claim->verdict == ClaimVerdict::confirmed;
  };
  return std::ranges::all_of(before, is_so) && std::ranges::all_of(after, is_so);
}

bool ClaimPair::can_gate() const {
  const auto is_fit = [](const JudgedClaim* claim) {
    const std::string_view text = claim->text;
    return std::ranges::count_if(text.substr(std::min(text.find_first_not_of("0."), text.size())),
                                 is_digit) >= 3 &&
           label_of(claim->label).fraction <= 0.5;
  };
  return is_confirmed() && std::ranges::all_of(before, is_fit) &&
         std::ranges::all_of(after, is_fit);
}

std::vector<ClaimPair> pair_claims(const Report& before, const Report& after) {
  std::vector<const TimerSummary*> own_timers;
  own_timers.reserve(before.timers.size());
  for (const TimerSummary& timer : before.timers) own_timers.push_back(&timer);
  std::vector<ClaimGroup> olds = group_claims(before, own_timers);
  std::vector<ClaimGroup> news = group_claims(after, pair_timers(before, after));
  std::vector<ClaimPair> pairs;
  // Different labels are paired only if none match, as when two programs each print their name.
  for (int level = 0; level < 2 || (level == 2 && pairs.empty()); ++level) {
    std::map<decltype(olds.front().key(0)), std::array<std::vector<ClaimGroup*>, 2>> alike;
    for (ClaimGroup& group : olds) {
      if (!group.is_paired) alike[group.key(level)][0].push_back(&group);
    }
    for (ClaimGroup& group : news) {
      if (!group.is_paired) alike[group.key(level)][1].push_back(&group);
    }
    for (const auto& [key, sides] : alike) {
      if (sides[0].size() != 1 || sides[1].size() != 1) continue;
      ClaimGroup& old = *sides[0].front();
      ClaimGroup& now = *sides[1].front();
      old.is_paired = now.is_paired = true;
      pairs.push_back(
          {label_of_pair(*old.claims.back(), *now.claims.back(), after), old.claims, now.claims});
    }
  }
  std::ranges::sort(pairs, {}, [](const ClaimPair& pair) { return pair.after.front(); });
  return pairs;
}

}  // namespace gputrace
