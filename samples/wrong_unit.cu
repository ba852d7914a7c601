// Prints a thousandth of the truth. A duration of `double` counts seconds.
#include <chrono>

#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);

  const auto start = std::chrono::steady_clock::now();
  iterate<<<block_count, block_size>>>(s.values);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("%.7f %s\n", time.count(), s.fixed ? "s" : "ms");
}
