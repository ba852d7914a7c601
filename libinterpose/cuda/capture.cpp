#include "libinterpose/cuda/capture.h"

#include "libinterpose/cuda/driver.h"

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

bool is_capturing(trace::Handle queue) {
  return open_captures.load(std::memory_order_relaxed) > 0 && ask_driver(queue);
}

CUresult change_capture(const Invocation& invocation, Recorder& recorder) {
  const bool before = ask_driver(invocation.queue());
  const CUresult result = invocation.run(recorder);
  open_captures += static_cast<int>(ask_driver(invocation.queue())) - static_cast<int>(before);
  return result;
}

}  // namespace gputrace::interpose::cuda
