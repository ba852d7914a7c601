// The report as JSON. docs/json.md describes it, and its keys are stable.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

std::string json_report(const Report& report);

}  // namespace gputrace
