// A sweep prints a row for each size or variant. The row's first words name the runs behind it.
#pragma once

#include <span>
#include <string>

#include "launcher/ties/claims.h"
#include "launcher/timers/measure/timer.h"

namespace gputrace {

/// Leaves out timers that print a row for each round of a loop, or too many rows.
RowNames name_rows(std::span<const Claim> claims);

}  // namespace gputrace
