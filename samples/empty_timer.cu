// Prints a few microseconds. The kernel is queued ahead of both events.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;

  if (s.fixed) cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  if (!s.fixed) cudaEventRecord(s.start);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.5fms\n", ms);
}
