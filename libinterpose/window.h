// The part of a run that is recorded, when the user has asked for only a part.
#pragma once

#include <string_view>

#include "trace/writer.h"

namespace gputrace::interpose::window {

inline constinit bool is_limited = false;

/// Reads the settings.
void configure();

/// Whether the window is open now. If it has just opened, the trace is told.
bool check(trace::Writer& writer);

/// For the child of a fork, whose trace is new.
void forget_opening();

bool is_capture_range(std::string_view nvtx_name);
/// These are for an NVTX range that `is_capture_range` accepts.
void enter_range();
void leave_range();

void set_profiler_running(bool is_running);
/// Returns false, and does nothing, unless the program is recorded on request.
bool set_requested(bool is_requested);

}  // namespace gputrace::interpose::window
