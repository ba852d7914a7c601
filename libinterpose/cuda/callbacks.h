// Host callbacks. When one runs, the host knows that its stream has got that far, which is how JAX
// waits. The trace shows a callback as a mark, and its running as a wait for that mark.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

CUresult queue_callback(Invocation& invocation, Recorder& recorder);

}  // namespace gputrace::interpose::cuda
