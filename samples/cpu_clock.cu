// Prints far too little. clock() counts CPU time, and this thread sleeps while it waits.
#include <ctime>

#include "sample.cuh"

static double milliseconds(bool on_the_wall) {
  if (!on_the_wall) return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

int main(int argc, char** argv) {
  cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  const Sample s(argc, argv);

  const double start = milliseconds(s.fixed);
  for (int i = 0; i < 100; ++i) iterate<<<block_count, block_size>>>(s.values);
  cudaDeviceSynchronize();
  std::printf("%.5f ms\n", milliseconds(s.fixed) - start);
}
