// Writes driver calls to the trace.
#pragma once

#include "libinterpose/cuda/invocation.h"

namespace gputrace::interpose::cuda {

/// Writes a finished call, preceded by the thread's context if that has changed.
void write(trace::Call& call, Recorder& recorder);

/// Fills in the stack, times and status of a call. Construct it just before the driver function
/// runs.
class TimedCall {
 public:
  TimedCall(const Invocation& invocation, trace::Call& call, const Recorder& recorder);
  void finish(CUresult result);

 private:
  void describe_work();

  const Invocation& invocation_;
  trace::Call& call_;
  const Recorder& recorder_;
  bool submits_;
  bool is_described_ = true;
};

/// Runs the driver function as a TimedCall. It is inlined because the driver's own calls nearly
/// fill the CPU's stack of return addresses, so each frame above them costs a mispredicted return.
[[gnu::always_inline]] inline CUresult run_timed(const Invocation& invocation, trace::Call& call,
                                                 Recorder& recorder) {
  TimedCall timed(invocation, call, recorder);
  const CUresult result = invocation.run(recorder);
  timed.finish(result);
  return result;
}

/// Runs the driver function, and writes the call.
[[gnu::always_inline]] inline CUresult record(const Invocation& invocation, trace::Call call,
                                              Recorder& recorder) {
  const CUresult result = run_timed(invocation, call, recorder);
  write(call, recorder);
  return result;
}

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
