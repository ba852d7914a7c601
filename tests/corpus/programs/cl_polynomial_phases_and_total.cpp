// Times the upload, kernel and download of a polynomial's evaluation, and their total.
// claim: confirmed /^(?:Upload|Kernel|Download)\s*: (\S+) ms/
// claim: confirmed /^Total\s*: (\S+) ms$/
#include <chrono>

#include "cl_setup.h"

const char* kSource = R"(
kernel void horner(global float* values, int degree) {
  float x = values[get_global_id(0)], y = 0;
  for (int i = 0; i <= degree; ++i) y = y * x + 1;
  values[get_global_id(0)] = y;
})";

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

int main() {
  const size_t n = 1 << 23, bytes = n * sizeof(float);
  std::vector<float> input(n, 0.5f), output(n);
  Setup cl;
  cl_kernel horner = cl.build(kSource, "horner");
  cl_mem values = cl.buffer(n, 0.0f);
  set_arguments(horner, values, 2000);

  for (bool warm : {false, true}) {
    const auto t0 = Clock::now();
    clEnqueueWriteBuffer(cl.queue, values, CL_FALSE, 0, bytes, input.data(), 0, nullptr, nullptr);
    clFinish(cl.queue);
    const auto t1 = Clock::now();
    cl.launch(horner, n);
    clFinish(cl.queue);
    const auto t2 = Clock::now();
    clEnqueueReadBuffer(cl.queue, values, CL_TRUE, 0, bytes, output.data(), 0, nullptr, nullptr);
    const auto t3 = Clock::now();
    if (!warm) continue;
    const Milliseconds up = t1 - t0, run = t2 - t1, down = t3 - t2, total = t3 - t0;
    std::printf("Upload   : %.3f ms (%.0f%%)\n", up.count(), up / total * 100);
    std::printf("Kernel   : %.3f ms (%.0f%%)\n", run.count(), run / total * 100);
    std::printf("Download : %.3f ms (%.0f%%)\n", down.count(), down / total * 100);
    std::printf("Total    : %.3f ms\n", total.count());
  }
  std::printf("p(0.5) = %g\n", output[0]);
}
