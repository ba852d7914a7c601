// Prints 0.00000ms. An event made for ordering streams keeps no time.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;
  cudaEvent_t done = nullptr;
  cudaEventCreateWithFlags(&done, s.fixed ? cudaEventDefault : cudaEventDisableTiming);

  cudaEventRecord(s.start);
  iterate<<<block_count, block_size>>>(s.values);
  cudaEventRecord(done);
  cudaEventSynchronize(done);
  cudaEventElapsedTime(&ms, s.start, done);
  std::printf("%.5fms\n", ms);
}
