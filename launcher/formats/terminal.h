// The report as it appears on stderr. The verdict comes last, where the eye lands.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

struct TerminalOptions {
  /// Otherwise notes are brief and long tables folded.
  bool is_verbose = false;
  /// The table of source lines takes the place of those of kernels and ranges, unless `is_verbose`.
  bool shows_lines = false;
  std::string verify_command;
};

/// No line is wider than 100 columns.
std::string terminal_report(const Report& report, bool in_colour,
                            const TerminalOptions& options = {});

/// Only errors, warnings and gaps. It is empty if timers were checked and there are none.
std::string quiet_report(const Report& report, bool in_colour);

}  // namespace gputrace
