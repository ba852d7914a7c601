// Profiles matrix-vector products, drops the first few, and prints their statistics as JSON.
// claim: confirmed /"mean_ns": ([\d.]+)/
// claim: confirmed /"median_ns": ([\d.]+)/
// claim: confirmed /"p95_ns": ([\d.]+)/
#include <algorithm>
#include <cmath>

#include "cl_setup.h"

const char* kSource = R"(
kernel void matvec(global const float* m, global const float* x, global float* y, int n) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += m[k * n + row] * x[k];
  y[row] = sum;
})";

int main() {
  const int n = 4096, dropped = 5, kept = 41;
  Setup cl(CL_QUEUE_PROFILING_ENABLE);
  cl_kernel matvec = cl.build(kSource, "matvec");
  set_arguments(matvec, cl.buffer(n * n, 0.25f), cl.buffer(n, 1.0f), cl.buffer(n, 0.0f), n);

  std::vector<cl_event> events(dropped + kept);
  for (cl_event& event : events) cl.launch(matvec, n, &event);
  clFinish(cl.queue);

  std::vector<double> times;
  for (cl_event event : events) {
    cl_ulong start, end;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    clReleaseEvent(event);
    times.push_back(end - start);
  }
  times.erase(times.begin(), times.begin() + dropped);
  std::sort(times.begin(), times.end());
  double mean = 0, variance = 0;
  for (double t : times) mean += t / kept;
  for (double t : times) variance += (t - mean) * (t - mean) / (kept - 1);

  std::printf(R"({"kernel": "matvec", "n": %d, "samples": %d, "mean_ns": %.1f, )", n, kept, mean);
  std::printf(R"("stddev_ns": %.1f, "median_ns": %.0f, "p95_ns": %.0f})", std::sqrt(variance),
              times[kept / 2], times[kept * 95 / 100]);
  std::puts("");
}
