// What `report` and `compare` read.
#pragma once

#include "launcher/analysis/analysis.h"

namespace gputrace {

/// Takes a saved trace, a folder of them, a folder of raw files, the path that a running job will
/// save to, or the id of a process of such a job. Throws UsageError.
Report read_source(const std::string& operand, const ReportOptions& options);

}  // namespace gputrace
