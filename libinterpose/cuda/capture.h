// Tells which calls are captured into a graph. The driver is asked, since a capture spreads to
// other streams through events, but only while some capture is open.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

bool is_any_capture_open();
bool is_capturing(trace::Handle queue);

/// Runs a call that begins or ends a capture.
CUresult change_capture(const Invocation& invocation, Recorder& recorder);

}  // namespace gputrace::interpose::cuda
