// Gives the program's timers the values in the script of a replayed run.
#pragma once

#include <ctime>

#include "libinterpose/recorder.h"

namespace gputrace::interpose::verify::replay {

inline bool is_on() { return script.header != nullptr; }

/// The value that a read of a host clock gives in place of `real`. It is never less than what a
/// timer of this process has read before. A wall clock is kept near the real one, by sleeping until
/// that catches up, so that deadlines computed from it are still about right.
trace::Nanos clock(trace::Id stack, clockid_t id, trace::Nanos real, const Recorder& recorder);

/// These two take what a call has left in the program's variable, and return whether the call is
/// now to succeed.
bool interval(const CallSite& caller, bool has_succeeded, float& milliseconds,
              const Recorder& recorder);
bool timestamp(const CallSite& caller, bool has_succeeded, std::uint64_t& nanoseconds,
               const Recorder& recorder);

}  // namespace gputrace::interpose::verify::replay
