// Checks the divisor of a mean, or the count in a rate of steps, against the rounds in its timer.
#pragma once

#include "launcher/counts/check.h"
#include "launcher/ties/claims.h"

namespace gputrace {

/// How often each run repeats its work.
double repeats_in(const Formula& runs);

/// `printed` is the count for all of `runs`.
CountCheck check_rounds(const Claim& claim, const Formula& runs, double printed);

/// The same for frames. A round may hold many frames, so only a wrong unit can be detected.
CountCheck check_frames(const Formula& runs, double printed);

}  // namespace gputrace
