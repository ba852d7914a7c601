// Gathers the rules' objections into findings, and gives each timer its verdict.
#pragma once

#include <vector>

#include "launcher/verdicts/usages.h"

namespace gputrace {

struct Findings {
  std::vector<Finding> findings;
  /// One for each of the facts' timers.
  std::vector<TimerSummary> timers;
  /// The claims that a remark refutes, by their positions.
  std::map<std::size_t, const Rule*> refuted;
};

Findings gather_findings(const Facts& facts, const Judgements& judged, const Sources& sources);

}  // namespace gputrace
