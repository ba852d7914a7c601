// Names what could not be seen, and what to do about it.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

std::vector<Gap> find_gaps(const trace::Process& process, const Timeline& timeline);

/// Adds the gap unless the list has it already.
void add_once(std::vector<Gap>& gaps, const Gap& gap);

/// Whether the gap leaves the order of calls, and so the verdicts, intact.
bool is_mild(const Gap& gap);

Gap not_loaded_gap();
Gap stale_module_gap(const std::string& path);

}  // namespace gputrace
