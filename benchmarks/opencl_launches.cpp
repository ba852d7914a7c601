// Prints the microseconds per launch of many small OpenCL kernels. The argument is their length.
#include <chrono>
#include <string>

#include "samples/opencl/sample.h"

int main(int argc, char** argv) {
  constexpr int launches = 100'000;
  constexpr int batch = 100;
  const Sample s(0, argc > 1 ? std::stoi(argv[1]) : 1);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= launches; ++i) {
    s.launch();
    if (i % batch == 0) clFinish(s.queue);
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("us/launch %.3f\n", time.count() / launches);
}
