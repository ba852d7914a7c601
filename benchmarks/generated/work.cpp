// The GPU work of the generated programs. A kernel is held back until the program waits, so a timer
// without its wait is wrong however the machine schedules its threads.
#include "samples/opencl/sample.h"

namespace {

const Sample& sample() {
  static const Sample own(0, 1);
  return own;
}

cl_event gate = nullptr;

}  // namespace

extern "C" [[gnu::visibility("default")]] void launch(int steps) {
  const Sample& s = sample();
  if (gate == nullptr) gate = clCreateUserEvent(s.context, nullptr);
  clSetKernelArg(s.kernel, 1, sizeof steps, &steps);
  clEnqueueNDRangeKernel(s.queue, s.kernel, 1, nullptr, &Sample::work_items, nullptr, 1, &gate,
                         nullptr);
}

extern "C" [[gnu::visibility("default")]] void finish() {
  if (gate != nullptr) {
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
  }
  gate = nullptr;
  clFinish(sample().queue);
}
