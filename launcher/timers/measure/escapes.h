// Finds work that the timed code leaves outside its timer: kernels that missed a graph's capture,
// and those of a thread that outlives the timer.
#pragma once

#include <span>

#include "launcher/timers/discover/thread_work.h"
#include "launcher/timers/measure/measured_run.h"

namespace gputrace {

/// Sets `escape` in the runs of one timeline, once they have their `truth`.
void find_escapes(std::span<MeasuredRun> runs, const ThreadWork& thread_work);

}  // namespace gputrace
