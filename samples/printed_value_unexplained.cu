// Prints a million milliseconds. The best time keeps its first value, since it is never updated.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;
  float best_ms = 1e6;

  cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  cudaEventElapsedTime(&ms, s.start, s.stop);
  if (s.fixed) best_ms = ms;
  std::printf("%.5f ms\n", best_ms);
}
