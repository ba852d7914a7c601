// What a failed launch means for the timers around it.
#pragma once

#include <string>

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// A vendor's library tries kernels that may not fit the device, and then takes others.
bool is_a_library_probing(const Failure& failure);

/// Whether a timer that holds the failure has lost some of its work.
bool spoils_timers(const Failure& failure);

/// Whether later launches of the failure's kernel leave no trace. The runtime remembers that it
/// could not load a kernel, and fails them without calling the driver.
bool silences_launches(const Failure& failure);

/// "cudaErrorNotReady", "CL_INVALID_EVENT", or "error 123".
std::string status_name(int status);

}  // namespace gputrace
