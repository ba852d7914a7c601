// Applies the rules to the timers.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

/// Fills in the report's findings and timers.
void add_verdicts(const Evidence& evidence, Report& report);

}  // namespace gputrace
