// Integrates for pi on the CPU and on the device, where a blocking read does the waiting.
// claim: confirmed /^OpenCL: pi = \S+ in (\S+) seconds$/
#include <sys/time.h>

#include <numeric>

#include "cl_setup.h"

const char* kSource = R"(
kernel void integrate(global float* partial, int steps) {
  float sum = 0;
  for (int i = get_global_id(0); i < steps; i += get_global_size(0)) {
    float x = (i + 0.5f) / steps;
    sum += 4 / (1 + x * x);
  }
  partial[get_global_id(0)] = sum;
})";

static double wall_time() {
  timeval t;
  gettimeofday(&t, nullptr);
  return t.tv_sec + t.tv_usec / 1e6;
}

int main() {
  const int steps = 1 << 27, items = 1 << 14;
  double start = wall_time(), sum = 0;
  for (int i = 0; i < steps; ++i) sum += 4 / (1 + (i + 0.5) * (i + 0.5) / steps / steps);
  const double cpu = wall_time() - start;
  std::printf("CPU: pi = %.6f in %.6f seconds\n", sum / steps, cpu);

  Setup cl;
  cl_kernel integrate = cl.build(kSource, "integrate");
  cl_mem partial = cl.buffer(items, 0.0f);
  set_arguments(integrate, partial, steps);
  std::vector<float> sums(items);
  const auto run = [&] {
    cl.launch(integrate, items);
    clEnqueueReadBuffer(cl.queue, partial, CL_TRUE, 0, items * 4, sums.data(), 0, nullptr, nullptr);
  };
  run();

  start = wall_time();
  run();
  const double device = wall_time() - start;
  sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  std::printf("OpenCL: pi = %.6f in %.6f seconds\n", sum / steps, device);
  std::printf("Speedup: %.1fx\n", cpu / device);
}

// claim: confirmed /^Speedup: (\S+)x/
