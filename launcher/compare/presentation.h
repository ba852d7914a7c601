// A comparison for people, and as JSON.
#pragma once

#include "launcher/compare/race.h"

namespace gputrace {

std::string terminal_comparison(const Comparison& comparison, bool in_colour);
std::string markdown_comparison(const Comparison& comparison);
std::string json_comparison(const Comparison& comparison);

std::string terminal_race(const Race& race, bool in_colour);
std::string markdown_race(const Race& race);
std::string html_race(const Race& race);
std::string json_race(const Race& race);

}  // namespace gputrace
