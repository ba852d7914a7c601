// The timer table and the claims table as CSV.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

/// A row for each timer, with its worst claim.
std::string csv_report(const Report& report);

std::string claims_csv_report(const Report& report);
/// A row for each source line.
std::string lines_csv_report(const Report& report);

}  // namespace gputrace
