// The report as it appears on stderr. The verdict comes last, where the eye lands.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

/// No line is wider than 100 columns.
std::string terminal_report(const Report& report, bool in_colour);

}  // namespace gputrace
