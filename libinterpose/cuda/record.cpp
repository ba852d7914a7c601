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

}  // namespace

void write(trace::Call& call, Recorder& recorder) {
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

TimedCall::TimedCall(const Invocation& invocation, trace::Call& call, const Recorder& recorder)
    : invocation_(invocation),
      call_(call),
      recorder_(recorder),
      submits_(invocation.entry.submits() && (call.flags & trace::flag::captured) == 0) {
  using trace::Op;
  if (!submits_) {
    call.stack = recorder.stack(invocation.caller);
    if ((call.op == Op::mark_queue || call.op == Op::mark_context) &&
        (call.flags & trace::flag::captured) == 0)
      sampler::before_mark(call, recorder);
    call.begin = now();
    return;
  }
  // Capture the stack when it adds nothing to a timer: while the kernel runs, and before any wait.
  is_described_ = (call.op != Op::kernel && call.op != Op::launch_graph) || sampler::may_switch();
  if (is_described_) {
    describe_work();
  } else {
    call.begin = now();
  }
  call.flags |= sampler::flags_of_work();
}

void TimedCall::finish(CUresult result) {
  call_.end = now();
  call_.status = static_cast<std::int16_t>(result);
  if (trace::cuda_status::is_fault(result)) faulted = true;
  // Another thread may have switched CUPTI's state during the call.
  if (submits_) call_.flags |= sampler::flags_of_work();
  if (!is_described_) describe_work();
}

void TimedCall::describe_work() {
  const std::uint64_t form = sampler::form_of(invocation_);
  call_.stack = recorder_.launch_stack(invocation_.caller, form);
  sampler::take_work(call_, form, recorder_);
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
