// Takes all but the program's own timings out of the evidence.
#pragma once

#include "launcher/timeline/evidence.h"

namespace gputrace {

/// Cuts each run's result files down to their claims. It comes before a report is made or a trace
/// is saved, so nothing else in those files can reach either.
void keep_own_numbers(Evidence& evidence);

/// Drops the floats that the program formatted or divided, except the full values of its timings
/// and the divisions that lead to those. It comes before a trace is saved.
void keep_own_values(Evidence& evidence);

}  // namespace gputrace
