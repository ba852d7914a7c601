// The survey for people, and as JSON.
#pragma once

#include "launcher/clocks/survey.h"

namespace gputrace::clocks {

std::string terminal_survey(const Survey& survey, bool in_colour);
std::string json_survey(const Survey& survey);

}  // namespace gputrace::clocks
