// Blurs a signal at three radii, and prints each event's nanoseconds as milliseconds.
// claim: refuted wrong-unit /^radius \d+ -> (\S+) ms$/
#include "cl_setup.h"

const char* kSource = R"(
kernel void blur(global const float* in, global float* out, int n, int radius) {
  int i = get_global_id(0);
  float sum = 0;
  for (int d = -radius; d <= radius; ++d) sum += in[clamp(i + d, 0, n - 1)];
  out[i] = sum / (2 * radius + 1);
})";

static cl_ulong stamp(cl_event event, cl_profiling_info which) {
  cl_ulong value;
  check(clGetEventProfilingInfo(event, which, sizeof value, &value, nullptr), "profiling");
  return value;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1 << 24;
  Setup cl(CL_QUEUE_PROFILING_ENABLE);
  cl_kernel blur = cl.build(kSource, "blur");
  cl_mem in = cl.buffer(n, 1.0f), out = cl.buffer(n, 0.0f);

  for (int radius : {8, 32, 96}) {
    set_arguments(blur, in, out, n, radius);
    cl.launch(blur, n);
    clFinish(cl.queue);
    cl_event event;
    cl.launch(blur, n, &event);
    clFinish(cl.queue);
    double time = stamp(event, CL_PROFILING_COMMAND_END) - stamp(event, CL_PROFILING_COMMAND_START);
    if (fixed) time *= 1e-6;
    std::printf("radius %d -> %.3f ms\n", radius, time);
    clReleaseEvent(event);
  }
}
