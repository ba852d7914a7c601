// Prints several times the kernel's length. The rest is the cost of a launch and of two events.
#include "sample.cuh"

static __global__ void nudge(float* values) {
  float x = values[threadIdx.x] + 0.25F;
  for (int step = 0; step < 1000; ++step) x = 3.7F * x * (1 - x);
  values[threadIdx.x] = x - 0.25F;
}

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  const int repeats = s.fixed ? 100 : 1;
  float ms = 0;

  for (int round = 0; round < 50; ++round) {
    cudaEventRecord(s.start);
    for (int i = 0; i < repeats; ++i) nudge<<<1, block_size>>>(s.values);
    cudaEventRecord(s.stop);
    cudaEventSynchronize(s.stop);
    cudaEventElapsedTime(&ms, s.start, s.stop);
  }
  std::printf("%.5f ms\n", ms / static_cast<float>(repeats));
}
