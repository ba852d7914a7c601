// Improves a sum reduction step by step, and gives the best of several runs for each version.
// claim: confirmed /best of \d+: +(\S+) µs/
// claim: confirmed /\| +(\S+) GB\/s \|/
#include <algorithm>
#include <cstdio>

template <int Version>
__global__ void reduce(const unsigned* in, unsigned* total, int n) {
  __shared__ unsigned s[256];
  unsigned t = threadIdx.x, v = 0;
  for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256) v += in[i];
  s[t] = v;
  __syncthreads();
  for (int k = 0; k < 8; ++k) {
    if (Version == 1 && t % (2 << k) == 0) s[t] += s[t + (1 << k)];
    if (Version > 1 && t < (128 >> k)) s[t] += s[t + (128 >> k)];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, s[0]);
}

int main() {
  const int n = 123456789, runs = 15;
  unsigned *in, *total;
  cudaMalloc(&in, n * sizeof(unsigned));
  cudaMalloc(&total, sizeof(unsigned));
  cudaMemset(in, 1, n * sizeof(unsigned));
  struct {
    const char* name;
    void (*kernel)(const unsigned*, unsigned*, int);
    int blocks;
  } versions[] = {{"#1 interleaved", reduce<1>, n / 256 + 1},
                  {"#2 sequential", reduce<2>, n / 256 + 1},
                  {"#3 grid stride", reduce<2>, 4224}};
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  float baseline = 0;
  for (auto& v : versions) {
    v.kernel<<<v.blocks, 256>>>(in, total, n);
    cudaDeviceSynchronize();
    float best = 1e9f, ms;
    for (int r = 0; r < runs; ++r) {
      cudaMemset(total, 0, sizeof(unsigned));
      cudaEventRecord(start);
      v.kernel<<<v.blocks, 256>>>(in, total, n);
      cudaEventRecord(stop);
      cudaEventSynchronize(stop);
      cudaEventElapsedTime(&ms, start, stop);
      best = std::min(best, ms);
    }
    unsigned sum;
    cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
    if (baseline == 0) baseline = best;
    printf("%-15s best of %d: %7.1f µs | %7.1f GB/s | %.2fx | %s\n", v.name, runs, best * 1000,
           4e-6 * n / best, baseline / best, sum == 0x01010101u * n ? "✓" : "✗");
  }
}
