// Prints a quarter of the true bandwidth, since it counts floats and not bytes.
#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  constexpr size_t count = size_t{1} << 26U;
  constexpr size_t size = count * sizeof(float);
  float* host = nullptr;
  float* device = nullptr;
  cudaMallocHost(&host, size);
  cudaMalloc(&device, size);

  cudaEventRecord(s.start);
  cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.2f GB/s\n", static_cast<double>(s.fixed ? size : count) / ms / 1e6);
}
