// Leaves the events off a launch-bound loop's kernels while it repeats itself. Such a switch costs
// nothing, so it is made at any launch.
#pragma once

#include "trace/records.h"

namespace gputrace::interpose::opencl::sampler {

/// Takes a command that has its stack and its beginning, gives it its shape, and returns whether to
/// measure it. `form` is as sampling::form_of gives it.
bool take_command(trace::Call& command, std::uint64_t form);

void measured(trace::Nanos busy);

/// For the child of a fork.
void forget_all();

}  // namespace gputrace::interpose::opencl::sampler
