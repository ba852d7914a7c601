// One kernel, timed three ways. Events give its time on the GPU, and a wall clock adds the launch
// and the wait. clock() counts CPU time, and agrees only because the wait spins.
#include <chrono>
#include <ctime>

#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);

  const std::clock_t ticks = std::clock();
  iterate<<<block_count, block_size>>>(s.values);
  cudaDeviceSynchronize();
  std::printf("clock(): %.3f ms\n",
              1e3 * static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);

  const auto start = std::chrono::steady_clock::now();
  iterate<<<block_count, block_size>>>(s.values);
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("wall clock: %.5f ms\n", time.count());

  float ms = 0;
  cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("events: %.5f ms\n", ms);
}
