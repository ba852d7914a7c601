// Prints 0.00000 ms. The mean is cut to whole seconds before it is scaled.
#include <chrono>

#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  constexpr int rounds = 10;

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < rounds; ++i) iterate<<<block_count, block_size>>>(s.values);
  cudaDeviceSynchronize();
  const auto ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  const auto whole_seconds = ns / rounds / 1000000000;
  const double ms =
      s.fixed ? static_cast<double>(ns) / rounds / 1e6 : static_cast<double>(whole_seconds) * 1e3;
  std::printf("%.5f ms\n", ms);
}
