// The start of the driver and the end of contexts: where the collector is loaded and drained.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

CUresult start_driver(const Invocation& invocation, Recorder& recorder);
CUresult retain_primary(const Invocation& invocation, Recorder& recorder);
CUresult create_context(const Invocation& invocation, Recorder& recorder);
CUresult create_green_context(const Invocation& invocation, Recorder& recorder);
/// The handle by which the trace knows a green context, or zero.
trace::Handle context_of_green(void* green);
/// Releases or resets a primary context.
CUresult end_primary(const Invocation& invocation, Recorder& recorder);
CUresult destroy_context(const Invocation& invocation, trace::Handle context, Recorder& recorder);

}  // namespace gputrace::interpose::cuda
