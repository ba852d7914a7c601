// Prints a few microseconds. The events are on the default stream, which does not wait for a
// non-blocking one.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  float ms = 0;
  cudaStream_t worker = nullptr;
  cudaStreamCreateWithFlags(&worker, cudaStreamNonBlocking);
  cudaStream_t timed = s.fixed ? worker : nullptr;

  cudaEventRecord(s.start, timed);
  iterate<<<block_count, block_size, 0, worker>>>(s.values);
  cudaEventRecord(s.stop, timed);
  cudaDeviceSynchronize();
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.5fms\n", ms);
}
