// Prints a few microseconds. A launch only queues the kernel, and returns at once.
#include <chrono>

#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);

  const auto start = std::chrono::steady_clock::now();
  iterate<<<block_count, block_size>>>(s.values);
  if (s.fixed) cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%.5f ms\n", time.count());
}
