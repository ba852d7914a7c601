// The report as it appears on stderr. The verdict comes last, where the eye lands.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

/// No line is wider than 100 columns.
std::string terminal_report(const Report& report, bool in_colour);

/// Only errors, warnings and gaps. It is empty if timers were checked and there are none.
std::string quiet_report(const Report& report, bool in_colour);

}  // namespace gputrace
