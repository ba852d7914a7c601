// The one place where a claim's verdict is made. Everything else only gathers the grounds for it.
#pragma once

#include <string>

#include "launcher/verdicts/report.h"

namespace gputrace {

struct Grounds {
  /// The worst severity that any rule finds in the claim's runs or in its arithmetic.
  Severity severity = Severity::note;
  /// That rule, unless all are notes.
  std::string_view rule;
  /// What is missing from the proof that the claim is right. Empty if nothing is.
  std::string doubt;
};

inline ClaimVerdict verdict_on(const Grounds& grounds) {
  if (grounds.severity == Severity::error) return ClaimVerdict::refuted;
  if (grounds.severity == Severity::warning) return ClaimVerdict::doubtful;
  return grounds.doubt.empty() ? ClaimVerdict::confirmed : ClaimVerdict::unchecked;
}

inline void give_verdict(JudgedClaim& claim, const Grounds& grounds) {
  claim.verdict = verdict_on(grounds);
  claim.rule = grounds.rule;
  claim.reason = claim.verdict == ClaimVerdict::unchecked ? grounds.doubt : "";
}

}  // namespace gputrace
