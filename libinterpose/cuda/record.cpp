#include "libinterpose/cuda/record.h"

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/verify/cuda_work.h"
#include "trace/cuda_status.h"

namespace gputrace::interpose::cuda {
namespace {

std::atomic<bool> faulted = false;

}  // namespace

void write(trace::Call call, Recorder& recorder) {
  CUcontext current = nullptr;
  driver::current_context(&current);
  if (verify::has_plan) verify::cuda_work::after_call(call, current);
  const auto context = reinterpret_cast<trace::Handle>(current);
  if (context != recorder->context) {
    recorder->context = context;
    recorder->writer.append(trace::Call{
        .begin = call.begin, .end = call.begin, .object = context, .op = trace::Op::enter_context});
  }
  recorder.write(call);
}

CUresult run_timed(const Invocation& invocation, trace::Call& call, Recorder& recorder) {
  // The stack is taken where a timer does not count it: while a kernel runs, and before any wait.
  const bool launches = call.op == trace::Op::kernel || call.op == trace::Op::launch_graph;
  if (!launches) call.stack = recorder.stack(invocation.return_slot);
  call.begin = now();
  const CUresult result = invocation.run(recorder);
  call.end = now();
  if (launches) call.stack = recorder.stack(invocation.return_slot);
  call.status = static_cast<std::int16_t>(result);
  if (trace::cuda_status::is_fault(result)) faulted = true;
  return result;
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
  recorder.write({.stack = recorder.stack(invocation.return_slot),
                  .begin = begin,
                  .end = end,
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
