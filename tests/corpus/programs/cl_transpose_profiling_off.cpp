// Transposes a matrix, and reads event times from a queue that was made without profiling.
// claim: refuted profiling-disabled /^transpose: time = (\S+) us/
// claim: refuted profiling-disabled /, bandwidth = (\S+) GB\/s$/
#include <iostream>

#include "cl_setup.h"

const char* kSource = R"(
kernel void transpose(global const float* in, global float* out, int n) {
  int i = get_global_id(0);
  out[i % n * n + i / n] = in[i];
})";

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 8192;
  Setup cl(fixed ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl_kernel transpose = cl.build(kSource, "transpose");
  set_arguments(transpose, cl.buffer(n * n, 1.0f), cl.buffer(n * n, 0.0f), n);
  cl.launch(transpose, n * n);
  clFinish(cl.queue);

  cl_event done;
  cl.launch(transpose, n * n, &done);
  clWaitForEvents(1, &done);
  cl_ulong first = 0, last = 0;
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof first, &first, nullptr);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof last, &last, nullptr);
  clReleaseEvent(done);

  const double nanoseconds = last - first, bytes = 2.0 * sizeof(float) * n * n;
  std::cout << "matrix " << n << " x " << n << "\n";
  std::cout << "transpose: time = " << nanoseconds / 1000
            << " us, bandwidth = " << bytes / nanoseconds << " GB/s\n";
}
