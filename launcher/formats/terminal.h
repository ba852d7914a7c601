// The report as it appears on stderr. The verdict comes last, where the eye lands.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

/// No line is wider than 100 columns. Unless `is_verbose`, notes are brief and long tables folded.
std::string terminal_report(const Report& report, bool in_colour, bool is_verbose = false,
                            const std::string& verify_command = {});

/// Only errors, warnings and gaps. It is empty if timers were checked and there are none.
std::string quiet_report(const Report& report, bool in_colour);

}  // namespace gputrace
