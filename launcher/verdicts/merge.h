// Merges the reports of a job's ranks into one.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

/// Adds a gap if ranks are missing or repeated.
Report merge_reports(std::vector<Report> reports);

}  // namespace gputrace
