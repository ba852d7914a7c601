// Writes driver calls to the trace.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

/// Writes a finished call, preceded by the thread's context if that has changed.
void write(trace::Call call, Recorder& recorder);

/// Runs the driver function, and fills in the stack, times and status of `call`.
CUresult run_timed(const Invocation& invocation, trace::Call& call, Recorder& recorder);

/// Both of the above.
CUresult record(const Invocation& invocation, trace::Call call, Recorder& recorder);

/// Writes that the thread has spent the time since `begin` on an overhead.
void write_overhead(OverheadKind kind, trace::Nanos begin, const Invocation& invocation,
                    Recorder& recorder);

/// Runs the driver function as the overhead that its entry names.
CUresult do_overhead(const Invocation& invocation, Recorder& recorder);

/// Writes a fact that has no driver call of its own, at the present time.
void write_fact(trace::Call call, Recorder& recorder);

/// Whether a call has reported an error after which its context runs nothing more.
bool has_faulted();

}  // namespace gputrace::interpose::cuda
