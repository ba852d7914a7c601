// Judges the claims again, by what the program printed in the other runs of `verify`.
#pragma once

#include <deque>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// Takes the report on the traced run. It fills in Report::experiment, and changes the claims,
/// their counts and the findings to what the other runs show.
void judge_by_experiment(const Evidence& evidence, const std::deque<Discovery>& processes,
                         const Facts& facts, Report& report);

}  // namespace gputrace
