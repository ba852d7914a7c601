// Names each timer so that a reader can tell it from the others at its lines.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// One for each timer, and all different: "bench.cu:20-24 (N=1024)".
std::vector<std::string> titles_of(std::span<const TimerSummary> timers);

}  // namespace gputrace
