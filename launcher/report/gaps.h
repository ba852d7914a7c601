// Names what could not be seen, and what to do about it.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

std::vector<Gap> find_gaps(const trace::Process& process, const Timeline& timeline);

Gap not_loaded_gap();
Gap stale_module_gap(const std::string& path);

}  // namespace gputrace
