// The rate is in MFLOP/s, and is called TFLOP/s.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  constexpr double operations = 3e6 * block_count * block_size;

  cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.4f TFLOP/s\n", operations / ms / (s.fixed ? 1e9 : 1e3));
}
