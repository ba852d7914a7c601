// Gathers the rules' objections into findings, and gives each timer its verdict.
#pragma once

#include <vector>

#include "launcher/verdicts/usages.h"

namespace gputrace {

struct Findings {
  std::vector<Finding> findings;
  /// One for each of the facts' timers.
  std::vector<TimerSummary> timers;
  /// The claims that a remark objects to, by their positions.
  std::map<std::size_t, Grounds> remarked;
};

/// `with_waits` asks for Finding::waits.
Findings gather_findings(const Facts& facts, const Judgements& judged, const Sources& sources,
                         bool with_waits);

/// A finding at `stop`, with its source.
Finding finding_at(std::string_view rule, Severity severity, Explanation explanation,
                   const Location& start, const Location& stop, const Sources& sources);

}  // namespace gputrace
