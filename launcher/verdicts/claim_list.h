// Turns claims and their outcomes into the report's list.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "launcher/verdicts/usages.h"

namespace gputrace {

/// Confirmed claims past this many are only counted.
inline constexpr std::size_t most_confirmed_claims = 10'000;
/// Claims of any other verdict past this many are also only counted, and the report gets a gap.
inline constexpr std::size_t most_other_claims = 25'000;

JudgedClaim describe(const Claim& claim, const Outcome& outcome);

struct ClaimList {
  std::vector<JudgedClaim> claims;
  ClaimCounts counts;
  std::optional<Gap> gap;
};

ClaimList list_claims(std::span<const Claim> claims, std::span<const Outcome> outcomes,
                      const Measurements& measured);

}  // namespace gputrace
