// The report as it appears on stderr. The verdict comes last, where the eye lands.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

struct TerminalOptions {
  /// Without it, a report with nothing wrong has at most 20 lines.
  bool is_verbose = false;
  /// The table of source lines takes the place of that of kernels, unless `is_verbose`.
  bool shows_lines = false;
  std::string verify_command;
};

/// No line is wider than 100 columns.
std::string terminal_report(const Report& report, bool in_colour,
                            const TerminalOptions& options = {});

/// Only errors, warnings and gaps. It is empty if timers were checked and there are none.
std::string quiet_report(const Report& report, bool in_colour);

/// For a pull request: the verdict, the numbers and what is wrong, and the rest folded.
std::string markdown_report(const Report& report, bool shows_lines);

}  // namespace gputrace
