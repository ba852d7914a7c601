// Decides when CUPTI stops recording and when it starts again. A switch stalls the thread that
// makes it, so it is made only between timers, or in a timer so long that the stall is negligible.
#pragma once

#include <optional>

#include "libinterpose/sampling/repeats.h"
#include "libinterpose/sampling/timer_gaps.h"
#include "trace/collector.h"

namespace gputrace::interpose::sampling {

/// The moment before a read or a submission.
struct Moment {
  trace::Nanos time = 0;
  trace::CuptiState state{};
  /// The stack of the read, or zero for a submission.
  trace::Id place = 0;
  /// The program has waited for all its work, and nothing else prevents detaching.
  bool may_detach = false;
  bool may_pause = true;
};

class Schedule {
 public:
  /// The state to switch to now, if any. Until that has happened it may be asked again.
  std::optional<trace::CuptiState> advise(const Moment& moment);

  Repeats repeats;
  TimerGaps gaps;

 private:
  [[nodiscard]] bool may_resume(const Moment& moment) const;
  bool may_stop(const Moment& moment, trace::CuptiState state);

  /// If recording stopped between two passes of a timed loop, the last read of a pass.
  trace::Id pass_end_ = 0;
  /// Since when recording has been wanted again, or zero.
  trace::Nanos due_since_ = 0;
};

}  // namespace gputrace::interpose::sampling
