// Sweeps pinned copies in both directions, and writes their times and bandwidths as CSV.
// claim: confirmed /^(?:h2d|d2h),\d+,([^,]+),/
// claim: confirmed /^(?:h2d|d2h),\d+,[^,]+,(\S+)$/
#include <cstdio>
#include <cstring>

int main() {
  const size_t largest = 64 << 20;
  char *host, *device;
  cudaMallocHost(&host, largest);
  cudaMalloc(&device, largest);
  memset(host, 7, largest);
  cudaMemcpy(device, host, largest, cudaMemcpyDefault);
  cudaMemcpy(host, device, largest, cudaMemcpyDefault);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  puts("direction,bytes,time_us,bandwidth_GBps");
  for (bool up : {true, false}) {
    for (size_t bytes = 1 << 20; bytes <= largest; bytes *= 4) {
      cudaEventRecord(start);
      for (int i = 0; i < 8; ++i)
        cudaMemcpyAsync(up ? device : host, up ? host : device, bytes, cudaMemcpyDefault);
      cudaEventRecord(stop);
      cudaEventSynchronize(stop);
      float ms;
      cudaEventElapsedTime(&ms, start, stop);
      const double us = ms * 1000.0 / 8;
      printf("%s,%zu,%.2f,%.3f\n", up ? "h2d" : "d2h", bytes, us, bytes / us / 1000);
    }
  }
}
