// Waits for CUDA work, and flushes L2, where the plan asks for it.
//
// The driver's waits have no time limit, so this keeps a list of the streams that have work, and
// polls them.
#pragma once

#include <mutex>

#include "libinterpose/cuda/invocation.h"
#include "libinterpose/verify/plan.h"

namespace gputrace::interpose::verify::cuda_work {

/// Call these two only if there is a plan.
void before_call(const cuda::Invocation& invocation, const Recorder& recorder);
void after_call(const trace::Call& call, CUcontext context);

/// For a context that is about to be destroyed.
void forget(trace::Handle context);

/// No stream is polled while this is held, since that would break a capture that has just begun.
std::unique_lock<std::mutex> hold_polls();

/// Waits for what any thread has submitted so far, in any context.
void wait(Visit& visit);
/// Submits a flush in each context that has had work. The caller waits for them.
void flush_caches(Visit& visit);

}  // namespace gputrace::interpose::verify::cuda_work
