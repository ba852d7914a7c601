// Finds the durations and rates that two runs both print.
#pragma once

#include <string>
#include <vector>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// Each side has the numbers with one label from one timer, as a loop prints them.
struct ClaimPair {
  std::string label;
  std::vector<const JudgedClaim*> before;
  std::vector<const JudgedClaim*> after;

  [[nodiscard]] const std::string& unit() const { return after.back()->unit; }
  /// Converts a claim's value to a time, in no particular unit. A lower rate gives a longer time.
  [[nodiscard]] double time_of(const JudgedClaim& claim, double value) const;
  /// The inverse of time_of: the number that the new run would print for this time.
  [[nodiscard]] double number_for(double time) const;

  /// Why the two sides, which have these names, cannot be compared. Empty if they can.
  [[nodiscard]] std::string objection(std::string_view first, std::string_view second) const;
  [[nodiscard]] bool is_confirmed() const;
  /// It is confirmed on both sides, has three digits or more, and is no maximum or tail.
  [[nodiscard]] bool can_gate() const;
};

/// In the order of the new run's output.
std::vector<ClaimPair> pair_claims(const Report& before, const Report& after);

}  // namespace gputrace
