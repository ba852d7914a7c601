// Gives claims the numbers that the program printed with a cold cache, and applies `warm-cache`.
#pragma once

#include "launcher/verdicts/report.h"
#include "launcher/verdicts/rerun_numbers.h"

namespace gputrace {

/// `cold` has its numbers in the order of the report's claims, which have their other runs'.
void judge_cold_cache(const Facts& facts, const RerunNumbers::OfOneKind& cold,
                      const Sources& sources, Report& report);

}  // namespace gputrace
