// Prints far too much. The first launch also creates the context and loads the kernel.
#include <chrono>

#include "sample.cuh"

static __device__ float values[block_count * block_size];  // NOLINT(modernize-avoid-c-arrays)

static void run() {
  float* address = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), values);
  iterate<<<block_count, block_size>>>(address);
  cudaDeviceSynchronize();
  exit_on_error();
}

int main(int argc, char** argv) {
  if (wants_fix(argc, argv)) run();

  const auto start = std::chrono::steady_clock::now();
  run();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%.5f ms\n", time.count());
}
