// The timer table as CSV.
#pragma once

#include "launcher/report/report.h"

namespace gputrace {

std::string csv_report(const Report& report);

}  // namespace gputrace
