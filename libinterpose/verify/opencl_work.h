// Waits for OpenCL commands, and flushes the device's cache, where the plan asks for it.
//
// clFinish has no time limit, so a wait puts a marker in each queue that has work, and polls those.
#pragma once

#include "libinterpose/opencl/invocation.h"
#include "libinterpose/verify/plan.h"

namespace gputrace::interpose::verify::opencl_work {

/// Call these two only if there is a plan.
void before_call(const opencl::Invocation& invocation, const Recorder& recorder);
void after_command(cl_command_queue queue);

/// Waits for what any thread has enqueued so far, in any queue.
void wait(Visit& visit);
/// Enqueues a flush on the device that had the last command. The caller waits for it.
void flush_cache(Visit& visit);

}  // namespace gputrace::interpose::verify::opencl_work
