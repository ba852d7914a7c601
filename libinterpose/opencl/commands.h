// Records what is put into a queue.
#pragma once

#include "libinterpose/opencl/invocation.h"

namespace gputrace::interpose::opencl {

Word enqueue(Invocation& invocation, Recorder& recorder);

}  // namespace gputrace::interpose::opencl
