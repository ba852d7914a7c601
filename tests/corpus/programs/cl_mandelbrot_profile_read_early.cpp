// Renders the Mandelbrot set, and reads the event's times before the kernel has finished.
// claim: refuted event-not-ready /^Kernel execution time: (\S+) ms$/
#include "cl_setup.h"

const char* kSource = R"(
kernel void mandelbrot(global int* counts, int side, int limit) {
  int i = get_global_id(0), n = 0;
  float cx = 3.0f * (i % side) / side - 2.0f, cy = 3.0f * (i / side) / side - 1.5f, x = 0, y = 0;
  for (; n < limit && x * x + y * y < 4; ++n) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  counts[i] = n;
})";

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int side = 2048, limit = 20000;
  Setup cl(CL_QUEUE_PROFILING_ENABLE);
  cl_kernel mandelbrot = cl.build(kSource, "mandelbrot");
  set_arguments(mandelbrot, cl.buffer(side * side, 0), side, limit);
  cl.launch(mandelbrot, side * side);
  clFinish(cl.queue);

  cl_event event;
  cl.launch(mandelbrot, side * side, &event);
  if (fixed) clWaitForEvents(1, &event);
  cl_ulong start = 0, end = 0;
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  clFinish(cl.queue);
  clReleaseEvent(event);

  std::printf("Image: %dx%d, at most %d iterations\n", side, side, limit);
  std::printf("Kernel execution time: %0.3f ms\n", (end - start) / 1e6);
}
