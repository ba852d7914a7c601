// Prints 0.00000ms. The kernel has only been queued, so its times are not there yet when they are
// asked for. The calls fail, and `start` and `end` keep the values that they had.
#include "sample.h"

int main(int argc, char** argv) {
  const Sample s(CL_QUEUE_PROFILING_ENABLE);
  cl_event event = nullptr;
  cl_ulong start = 0;
  cl_ulong end = 0;

  s.launch(&event);
  if (wants_fix(argc, argv)) clWaitForEvents(1, &event);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  std::printf("%.5fms\n", static_cast<double>(end - start) / 1e6);
  clFinish(s.queue);
  clReleaseEvent(event);
}
