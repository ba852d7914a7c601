// Prints four times the truth. The warm-up is still running when the timer starts.
#include <chrono>

#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  for (int i = 0; i < 3; ++i) iterate<<<block_count, block_size>>>(s.values);
  if (s.fixed) cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  iterate<<<block_count, block_size>>>(s.values);
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%.5f ms\n", time.count());
}
