// Stops adding events to a launch-bound loop's kernels while the loop repeats itself. Stopping and
// resuming cost nothing, so either can happen at any launch.
#pragma once

#include "trace/records.h"

namespace gputrace::interpose::opencl::sampler {

/// Assigns a shape to a command whose `stack` and `begin` are set, and returns whether to measure
/// it. `form` comes from sampling::form_of.
bool take_command(trace::Call& command, std::uint64_t form);

void measured(trace::Nanos busy);

/// For the child of a fork.
void forget_all();

}  // namespace gputrace::interpose::opencl::sampler
