// The report as JSON. docs/json.md describes it, and its keys are stable.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "launcher/verdicts/report.h"

namespace gputrace {

using Json = nlohmann::ordered_json;

/// With a final newline. Bytes that are not UTF-8 are replaced. An indent of -1 gives one line.
std::string json_text(const Json& json, int indent = 2);

/// Null for an unknown value, or for an empty text.
Json or_null(const std::optional<double>& value);
Json or_null(const std::string& text);

Json json_of(const std::optional<Split>& split);
Json json_of(const Report& report);

std::string json_report(const Report& report);

}  // namespace gputrace
