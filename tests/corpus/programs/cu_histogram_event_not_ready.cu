// Times a byte histogram with events, and reads them before the stop event has happened.
// claim: refuted event-not-ready /^Kernel time: (\S+)ms/
#include <cstdio>

__global__ void histogram(const unsigned char* data, size_t n, unsigned* bins) {
  __shared__ unsigned local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&local[data[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t n = 1 << 30;
  unsigned char* data;
  unsigned* bins;
  cudaMalloc(&data, n);
  cudaMalloc(&bins, 256 * sizeof(unsigned));
  cudaMemset(data, 'e', n);
  histogram<<<256, 256>>>(data, 4096, bins);
  cudaMemset(bins, 0, 256 * sizeof(unsigned));
  cudaDeviceSynchronize();

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float elapsed = 0;
  cudaEventRecord(start, 0);
  histogram<<<256, 256>>>(data, n, bins);
  cudaEventRecord(stop, 0);
  if (fixed) cudaEventSynchronize(stop);
  cudaEventElapsedTime(&elapsed, start, stop);

  unsigned counts[256];
  cudaMemcpy(counts, bins, sizeof counts, cudaMemcpyDeviceToHost);
  printf("count of 'e': %u\n", counts['e']);
  printf("Kernel time: %.5fms\n", elapsed);
}
