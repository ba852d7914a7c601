// Findings that the user has accepted: a `rule:file-glob[:line]` on each line of a file.
#pragma once

#include <istream>

#include "launcher/verdicts/report.h"

namespace gputrace {

struct Suppression {
  /// A rule's name, or "*".
  std::string rule;
  std::string glob;
  /// Zero for any.
  int line = 0;
};

/// Throws UsageError, which gives `name` and the number of the line.
std::vector<Suppression> read_suppressions(std::istream& lines, const std::string& name);

/// Moves the findings that match to `suppressed`.
void suppress(const std::vector<Suppression>& suppressions, Report& report);

}  // namespace gputrace
