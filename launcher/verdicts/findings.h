// Gathers the rules' objections into findings, and gives each timer its verdict.
#pragma once

#include <vector>

#include "launcher/verdicts/usages.h"

namespace gputrace {

struct Findings {
  std::vector<Finding> findings;
  /// One for each of the facts' timers.
  std::vector<TimerSummary> timers;
};

Findings gather_findings(const Facts& facts, const Judgements& judged, const Sources& sources);

}  // namespace gputrace
