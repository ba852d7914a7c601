// The report as one page that needs no network. Its parts are in html/.
#pragma once

#include "launcher/formats/json.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

std::string html_report(const Report& report);

/// Takes a race's JSON, and what else html/race.js needs.
std::string html_race_page(const Json& race);

}  // namespace gputrace
