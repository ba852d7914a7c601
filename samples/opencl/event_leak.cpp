// Prints nonsense. The sum is right, but `%lu` cannot print a float, and shows whatever is in an
// integer register. Each launch also puts a new event in the place of the last, which is lost.
#include "sample.h"

#pragma GCC diagnostic ignored "-Wformat"

int main(int argc, char** argv) {
  const bool fixed = wants_fix(argc, argv);
  const Sample s(CL_QUEUE_PROFILING_ENABLE, 1'000'000);
  constexpr int rounds = 100;
  cl_event event = nullptr;
  cl_ulong start = 0;
  cl_ulong end = 0;
  cl_ulong total = 0;

  for (int i = 0; i < rounds; ++i) {
    clEnqueueNDRangeKernel(s.queue, s.kernel, 1, nullptr, &Sample::work_items, nullptr, 0, nullptr,
                           &event);
    clFinish(s.queue);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    total += end - start;
    if (fixed) clReleaseEvent(event);
  }
  const float mean = static_cast<float>(total) / rounds;
  if (fixed) {
    std::printf("Mean time: %.0f ns\n", mean);
  } else {
    std::printf("Mean time: %lu ns\n", mean);
  }
}
