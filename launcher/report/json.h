// The report as JSON. docs/json.md describes it, and its keys are stable.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "launcher/report/report.h"

namespace gputrace {

using Json = nlohmann::ordered_json;

/// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);

std::string json_report(const Report& report);

}  // namespace gputrace
