// Times a kernel that a user event holds back until after the timer, and then one that is free.
#include <chrono>

#include "samples/opencl/sample.h"

int main() {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  const Sample s(0);
  cl_event gate = clCreateUserEvent(s.context, nullptr);
  auto start = Clock::now();
  clEnqueueBarrierWithWaitList(s.queue, 1, &gate, nullptr);
  s.launch();
  std::printf("gated %.4f ms\n", Milliseconds(Clock::now() - start).count());
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(s.queue);

  start = Clock::now();
  s.launch();
  std::printf("free %.4f ms\n", Milliseconds(Clock::now() - start).count());
  clFinish(s.queue);
  clReleaseEvent(gate);
}
