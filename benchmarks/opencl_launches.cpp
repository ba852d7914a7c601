// Prints the microseconds per launch of many small OpenCL kernels. The first argument is their
// length. With a second, the program switches profiling on and takes an event for each.
#include <chrono>
#include <string>

#include "samples/opencl/sample.h"

int main(int argc, char** argv) {
  constexpr int launches = 300'000;
  constexpr int batch = 100;
  const bool profiles = argc > 2;
  const Sample s(profiles ? CL_QUEUE_PROFILING_ENABLE : 0, argc > 1 ? std::stoi(argv[1]) : 1);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= launches; ++i) {
    cl_event event = nullptr;
    s.launch(profiles ? &event : nullptr);
    if (profiles) clReleaseEvent(event);
    if (i % batch == 0) clFinish(s.queue);
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("us/launch %.3f\n", time.count() / launches);
}
