// Prints a right time, for a copy that would be several times as fast from pinned memory.
#include <vector>

#include "sample.cuh"

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  constexpr size_t size = size_t{64} << 20U;
  std::vector<char> pageable(size);
  void* host = pageable.data();
  if (s.fixed) cudaMallocHost(&host, size);
  void* device = nullptr;
  cudaMalloc(&device, size);
  cudaMemcpy(device, host, size, cudaMemcpyHostToDevice);

  cudaEventRecord(s.start);
  cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice);
  cudaEventRecord(s.stop);
  cudaEventSynchronize(s.stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, s.start, s.stop);
  std::printf("%.5fms\n", ms);
}
