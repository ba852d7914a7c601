// Prints a negative time. The start event comes first, unlike in `stop - start`.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;

  cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  if (s.fixed) {
    cudaEventElapsedTime(&ms, s.start, s.stop);
  } else {
    cudaEventElapsedTime(&ms, s.stop, s.start);
  }
  std::printf("%.5fms\n", ms);
}
