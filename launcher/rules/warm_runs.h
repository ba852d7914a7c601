// Helpers for the rules that explain a correct number.
#pragma once

#include "launcher/rules/rule.h"

namespace gputrace {

/// Whether set-up is enough of the run to matter.
bool is_cold(const MeasuredRun& run);

/// Whether it has a split and some work, and is not cold.
bool is_warm(const MeasuredRun& run);
Runs warm_runs(const Timer& timer);

/// The run's time without set-up and without gputrace's own cost.
double recurring_ms(const Split& split);

/// Whether the timer's own cost is a large part of what it measures.
bool is_largely_its_own_cost(const Runs& runs);

/// Whether the number is the time of the program as a whole, which is meant to include set-up.
bool is_whole_run_total(const Usage& usage);

}  // namespace gputrace
