// Chooses the rows of the table of printed numbers.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

/// Numbers that one statement has printed, with one verdict.
struct ClaimGroup {
  ClaimVerdict verdict{};
  std::size_t count = 0;
  /// Null for the row that counts all that are left out.
  const JudgedClaim* last = nullptr;
};

/// The worst verdict first, and otherwise in the order of the output. Without `most_rows`, each
/// listed claim is a group. Wrong numbers are never folded, and do not count towards that limit.
std::vector<ClaimGroup> group_claims(const Report& report, std::optional<std::size_t> most_rows);

}  // namespace gputrace
