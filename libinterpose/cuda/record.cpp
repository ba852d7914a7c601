#include "libinterpose/cuda/record.h"

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cublas/products.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/sampler.h"
#include "libinterpose/verify/cuda_work.h"
#include "trace/cuda_status.h"

namespace gputrace::interpose::cuda {
namespace {

std::atomic<bool> faulted = false;

/// `call.begin` must already be set.
CUresult run_to_end(const Invocation& invocation, trace::Call& call, Recorder& recorder) {
  const CUresult result = invocation.run(recorder);
  call.end = now();
  call.status = static_cast<std::int16_t>(result);
  if (trace::cuda_status::is_fault(result)) faulted = true;
  return result;
}

CUresult submit(const Invocation& invocation, trace::Call& work, Recorder& recorder) {
  const std::uint64_t form = sampler::form_of(invocation);
  const auto describe = [&] {
    work.stack = recorder.launch_stack(invocation.caller, form);
    sampler::take_work(work, form, recorder);
  };
  // Capture the stack when it adds nothing to a timer: while the kernel runs, and before any wait.
  const bool launches = work.op == trace::Op::kernel || work.op == trace::Op::launch_graph;
  const bool describes_first = !launches || sampler::may_switch();
  if (describes_first) {
    describe();
  } else {
    work.begin = now();
  }
  work.flags |= sampler::flags_of_work();
  const CUresult result = run_to_end(invocation, work, recorder);
  // Another thread may have switched CUPTI's state during the call.
  work.flags |= sampler::flags_of_work();
  if (!describes_first) describe();
  return result;
}

}  // namespace

void write(trace::Call call, Recorder& recorder) {
  CUcontext current = nullptr;
  driver::current_context(&current);
  cublas::mark(call);
  if (verify::has_plan) verify::cuda_work::after_call(call, current);
  const auto context = reinterpret_cast<trace::Handle>(current);
  if (context != recorder->context) {
    recorder->context = context;
    recorder->writer.append(trace::Call{
        .begin = call.begin, .end = call.begin, .object = context, .op = trace::Op::enter_context});
  }
  sampler::note(call, context);
  recorder.write(call);
}

CUresult run_timed(const Invocation& invocation, trace::Call& call, Recorder& recorder) {
  const bool is_captured = (call.flags & trace::flag::captured) != 0;
  if (invocation.entry.submits() && !is_captured) return submit(invocation, call, recorder);
  call.stack = recorder.stack(invocation.caller);
  if ((call.op == trace::Op::mark_queue || call.op == trace::Op::mark_context) && !is_captured)
    sampler::before_mark(call, recorder);
  call.begin = now();
  return run_to_end(invocation, call, recorder);
}

CUresult record(const Invocation& invocation, trace::Call call, Recorder& recorder) {
  const CUresult result = run_timed(invocation, call, recorder);
  write(call, recorder);
  return result;
}

void write_overhead(OverheadKind kind, trace::Nanos begin, const Invocation& invocation,
                    Recorder& recorder) {
  // Libraries ask for the same kernel at every launch, and only the first time sets anything up.
  constexpr trace::Nanos shortest_set_up = 20'000;
  const trace::Nanos end = now();
  if (kind != OverheadKind::allocation && end - begin < shortest_set_up) return;
  recorder.write({.stack = recorder.stack(invocation.caller),
                  .begin = begin,
                  .end = end,
                  .object = kind == OverheadKind::allocation
                                ? invocation.word_or_zero(invocation.entry.size)
                                : 0,
                  .op = trace::Op::overhead,
                  .count = static_cast<std::uint32_t>(kind)});
}

CUresult do_overhead(const Invocation& invocation, Recorder& recorder) {
  const trace::Nanos begin = now();
  const CUresult result = invocation.run(recorder);
  write_overhead(invocation.entry.overhead, begin, invocation, recorder);
  return result;
}

void write_fact(trace::Call call, Recorder& recorder) {
  call.begin = call.end = now();
  recorder.write(call);
}

bool has_faulted() { return faulted; }

}  // namespace gputrace::interpose::cuda
