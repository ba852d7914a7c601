// What the rules that explain a right number share.
#pragma once

#include "launcher/rules/rule.h"

namespace gputrace {

/// Whether set-up is enough of the run to matter.
bool is_cold(const Run& run);

/// The runs that have a split and some work, and are not cold.
Runs warm_runs(const Timer& timer);

/// The run's time without set-up and without gputrace's stalls.
double recurring_ms(const Split& split);

/// Whether the timer's own cost is most of what it measures.
bool is_mostly_its_own_cost(const Runs& runs);

/// "37%".
std::string percent(double part, double whole);

}  // namespace gputrace
