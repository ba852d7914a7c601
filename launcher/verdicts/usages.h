// Applies the rules to the runs behind each claim, and to the runs that were not printed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/timers/measure/measurements.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// The verdict on one claim.
struct Outcome {
  ClaimVerdict verdict = ClaimVerdict::unchecked;
  const Rule* rule = nullptr;
  std::string reason;
  std::optional<std::size_t> timer;
  std::optional<double> corrected;
  std::optional<double> untraced;
};

/// One rule's objection to one usage.
struct Charge {
  const Rule* rule = nullptr;
  Usage usage;
  Objection objection;
};

struct Judgements {
  /// One for each claim.
  std::vector<Outcome> outcomes;
  std::vector<Charge> charges;
  /// For each timer, whether its number is one that is meant to hold set-up or the host's work.
  std::vector<bool> is_meant_to_idle;
};

Judgements judge_usages(const Claims& claims, const Measurements& measured);

}  // namespace gputrace
