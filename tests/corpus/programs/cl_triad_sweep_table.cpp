// Sweeps the triad over sizes with event times, and prints a table with the units in its heading.
// claim: confirmed /^\d+\s+(\S+)\s+\S+\s+\S+$/
// claim: confirmed /^\d+\s+\S+\s+(\S+)\s+\S+$/
// claim: confirmed /^\d+\s+\S+\s+\S+\s+(\S+)$/
#include <algorithm>

#include "cl_setup.h"

const char* kSource = R"(
kernel void triad(global float* a, global const float* b, global const float* c) {
  size_t i = get_global_id(0);
  a[i] = b[i] + 3 * c[i];
})";

int main() {
  const size_t largest = 1 << 26;
  const int trials = 10;
  Setup cl(CL_QUEUE_PROFILING_ENABLE);
  cl_kernel triad = cl.build(kSource, "triad");
  set_arguments(triad, cl.buffer(largest, 0.f), cl.buffer(largest, 1.f), cl.buffer(largest, 2.f));

  std::printf("%10s %12s %12s %12s\n", "Size (MiB)", "Avg (ms)", "Min (ms)", "Best GB/s");
  for (size_t n = largest / 4; n <= largest; n *= 2) {
    cl.launch(triad, n);
    clFinish(cl.queue);
    double sum = 0, least = 1e30;
    for (int trial = 0; trial < trials; ++trial) {
      cl_event event;
      cl_ulong start, end;
      cl.launch(triad, n, &event);
      clWaitForEvents(1, &event);
      clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
      clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
      clReleaseEvent(event);
      sum += (end - start) * 1e-6;
      least = std::min(least, (end - start) * 1e-6);
    }
    std::printf("%10zu %12.4f %12.4f %12.1f\n", n * 4 >> 20, sum / trials, least,
                12e-6 * n / least);
  }
}
