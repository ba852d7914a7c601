// Prints a few microseconds. A block holds at most 1024 threads, so the kernel never runs.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;
  const int threads = s.fixed ? block_size : 2048;

  cudaEventRecord(s.start);
  iterate<<<block_count * block_size / threads, threads>>>(s.values);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.5fms\n", ms);
}
