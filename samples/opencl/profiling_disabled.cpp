// Prints 0.00000ms. A queue keeps times only if it was created to.
#include "sample.h"

int main(int argc, char** argv) {
  const Sample s(wants_fix(argc, argv) ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl_event event = nullptr;
  cl_ulong start = 0;
  cl_ulong end = 0;

  s.launch(&event);
  clFinish(s.queue);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  std::printf("%.5fms\n", static_cast<double>(end - start) / 1e6);
  clReleaseEvent(event);
}
