// The report as one page that needs no network. Its parts are in html/.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

std::string html_report(const Report& report);

}  // namespace gputrace
