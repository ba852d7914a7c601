// Prints a bandwidth that the GPU's memory cannot give: the data stays in L2 from one run to the
// next. `gputrace verify --cold-cache` shows that.
#include "sample.cuh"

static __global__ void scale(float4* data, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += size_t{gridDim.x} * blockDim.x) {
    float4 value = data[i];
    value.x *= 0.5F;
    data[i] = value;
  }
}

int main(int argc, char** argv) {
  const Sample s(argc, argv);
  int cache = 0;
  cudaDeviceGetAttribute(&cache, cudaDevAttrL2CacheSize, 0);
  const size_t size = s.fixed ? 20 * static_cast<size_t>(cache) : static_cast<size_t>(cache) / 3;
  float4* data = nullptr;
  cudaMalloc(&data, size);
  float best = 1e9;

  for (int round = 0; round < 50; ++round) {
    scale<<<2048, block_size>>>(data, size / sizeof *data);
    cudaEventRecord(s.start);
    scale<<<2048, block_size>>>(data, size / sizeof *data);
    cudaEventRecord(s.stop);
    cudaEventSynchronize(s.stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, s.start, s.stop);
    best = fminf(best, ms);
  }
  std::printf("best %.2f GB/s\n", 2e-6 * static_cast<double>(size) / best);
}
