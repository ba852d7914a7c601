// The findings as SARIF 2.1.0, which code-review tools show beside the source.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

std::string sarif_report(const Report& report);

}  // namespace gputrace
