// The terminal's table for --lines.
#pragma once

#include "launcher/formats/page.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// Unless `is_verbose`, it has only the lines that took the most time.
void add_lines_table(Page& page, const Report& report, bool is_verbose);

/// ".item() in generation/utils.py:2745".
std::string name_of(const HiddenWait& wait);

}  // namespace gputrace
