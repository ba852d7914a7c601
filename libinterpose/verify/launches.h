// Looks into the launches that the plan names: it reads their counters, or samples their inputs.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::verify {

/// Makes and records the launch, whether or not the plan names it.
CUresult inspect_launch(const cuda::Invocation& invocation, const trace::Call& call,
                        Recorder& recorder);

}  // namespace gputrace::interpose::verify
