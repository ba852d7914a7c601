// Compares the two sides of a ratio, to find what differs between them.
#pragma once

#include "launcher/counts/check.h"
#include "launcher/ties/claims.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

/// Takes a claim with a Ratio, and the runs of each of its terms' formulas.
Audit audit_sides(const Claim& claim, const std::array<std::span<const MeasuredRun>, 2>& runs);

}  // namespace gputrace
