// Chooses the timers that a replay changes, or watches.
//
// The traced run knows a timer by its shape, or by a printed number. A number that has no tie may
// come from any other pair of reads around GPU work, such as the laps of a loop.
#pragma once

#include <vector>

#include "launcher/verdicts/judged_run.h"

namespace gputrace {

struct ReplayedTimers {
  /// The timers whose runs get new lengths. If two share a stop, the later in this list wins.
  std::vector<const Candidate*> changed;
  /// Pairs that have other reads between them, and so change only along with those.
  std::vector<const Candidate*> watched;
  /// A harness's trial runs, from which it chooses how often to repeat. They keep their lengths, so
  /// that the harness takes the same code path.
  std::vector<const Candidate*> kept;
};

ReplayedTimers timers_to_replay(const Discovery& process, const Claims& claims);

}  // namespace gputrace
