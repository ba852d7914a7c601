// Chases pointers through buffers of growing size, and reports the time of one hop.
// claim: confirmed /KiB\s+(\S+) ns\/hop/
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

__global__ void chase(const unsigned* next, int hops, unsigned* cursor) {
  unsigned p = *cursor;
  while (hops--) p = next[p];
  *cursor = p;
}

int main() {
  const int hops = 120000, line = 32;
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  int khz;
  cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0);
  printf("# %s, sm_%d%d, %d MHz, L2 %d KiB\n", prop.name, prop.major, prop.minor, khz / 1000,
         prop.l2CacheSize >> 10);
  cudaEvent_t a, b;
  cudaEventCreate(&a);
  cudaEventCreate(&b);
  std::minstd_rand rng;

  for (int kib : {24, 160, 1536, 12288, 196608}) {
    const int lines = kib * 8;
    std::vector<unsigned> next(lines * line);
    for (int i = 0; i < lines; i++) next[i * line] = i * line;
    // Sattolo's shuffle leaves a single cycle.
    for (int i = lines - 1; i > 0; i--) std::swap(next[i * line], next[rng() % i * line]);
    unsigned *d_next, *cursor;
    cudaMalloc(&d_next, kib * 1024);
    cudaMalloc(&cursor, sizeof(unsigned));
    cudaMemcpy(d_next, next.data(), kib * 1024, cudaMemcpyHostToDevice);
    cudaMemset(cursor, 0, sizeof(unsigned));
    chase<<<1, 1>>>(d_next, hops, cursor);
    cudaDeviceSynchronize();

    float ms;
    cudaEventRecord(a);
    chase<<<1, 1>>>(d_next, hops, cursor);
    cudaEventRecord(b);
    cudaEventSynchronize(b);
    cudaEventElapsedTime(&ms, a, b);
    printf("%8d KiB  %7.1f ns/hop\n", kib, ms * 1e6 / hops);
    cudaFree(d_next);
    cudaFree(cursor);
  }
}
