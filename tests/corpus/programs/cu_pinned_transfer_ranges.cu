// Measures copies between pinned host memory and the device over a range of sizes.
// claim: confirmed /^\d+\s+(\S+)$/
#include <cstdio>
#include <cstring>

#define CHECK(call)                                              \
  if (cudaError_t err = (call)) {                                \
    fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(err)); \
    return 1;                                                    \
  }

int main() {
  const size_t first = 8000000, last = 68000000, increment = 20000000;
  const int copies = 16;
  cudaDeviceProp prop;
  CHECK(cudaGetDeviceProperties(&prop, 0));
  printf("[Transfer Test] - Starting...\n Device 0: %s (%d copy engines, %d-bit bus)\n", prop.name,
         prop.asyncEngineCount, prop.memoryBusWidth);
  char *host, *device;
  CHECK(cudaHostAlloc(&host, last, cudaHostAllocDefault));
  CHECK(cudaMalloc(&device, last));
  memset(host, 0x5a, last);
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));

  for (int up = 1; up >= 0; up--) {
    char *to = up ? device : host, *from = up ? host : device;
    CHECK(cudaMemcpy(to, from, last, cudaMemcpyDefault));
    printf("\n %s, pinned\n", up ? "Host to Device" : "Device to Host");
    printf("   Transfer Size (Bytes)\tBandwidth(GB/s)\n");
    for (size_t size = first; size <= last; size += increment) {
      float ms;
      CHECK(cudaEventRecord(start));
      for (int i = 0; i < copies; i++) CHECK(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault));
      CHECK(cudaEventRecord(stop));
      CHECK(cudaDeviceSynchronize());
      CHECK(cudaEventElapsedTime(&ms, start, stop));
      printf("   %zu\t\t\t%.1f\n", size, size * copies / 1e9 / (ms / 1e3));
    }
  }
  printf("\nResult = %s\n", host[last - 1] == 0x5a ? "PASS" : "FAIL");
}
