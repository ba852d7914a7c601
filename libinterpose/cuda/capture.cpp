#include "libinterpose/cuda/capture.h"

#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/record.h"
#include "libinterpose/verify/cuda_work.h"

namespace gputrace::interpose::cuda {
namespace {

std::atomic<int> open_captures = 0;

bool ask_driver(trace::Handle queue) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return queue != trace::legacy_queue &&
         driver::capture_status(reinterpret_cast<CUstream>(queue), &status) &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

bool is_any_capture_open() { return open_captures.load(std::memory_order_relaxed) > 0; }

bool is_capturing(trace::Handle queue) { return is_any_capture_open() && ask_driver(queue); }

CUresult change_capture(const Invocation& invocation, Recorder& recorder) {
  const auto no_polls = verify::cuda_work::hold_polls();
  const bool before = ask_driver(invocation.queue());
  const CUresult result = invocation.run(recorder);
  const bool after = ask_driver(invocation.queue());
  if (before == after) return result;
  open_captures += after ? 1 : -1;
  const bool has_graph = !after && result == CUDA_SUCCESS && invocation.arguments[1] != 0;
  write_fact({.stack = recorder.stack(invocation.caller),
              .queue = invocation.queue(),
              .object = has_graph ? *invocation.pointer<trace::Handle>(1)
                                  : invocation.word_or_zero(invocation.entry.object),
              .op = after ? trace::Op::begin_capture : trace::Op::end_capture},
             recorder);
  return result;
}

}  // namespace gputrace::interpose::cuda
