// Decides which failed launches spoil which runs.
#pragma once

#include "launcher/timers/timer.h"

namespace gputrace {

/// A vendor's library tries kernels that may not fit the device, and then takes others.
bool is_a_library_probing(const Failure& failure);

/// Whether a timer that holds the failure has lost some of its work.
bool spoils_timers(const Failure& failure);

/// Whether later launches of the failure's kernel leave no trace. The runtime remembers that it
/// could not load a kernel, and fails them without calling the driver.
bool silences_launches(const Failure& failure);

/// Sets `failure` in the measured runs of one timeline, and clears `is_verifiable` in those that
/// may hold a launch that left no trace.
void assign_failures(const Timeline& timeline, std::vector<Run>& runs);

}  // namespace gputrace
