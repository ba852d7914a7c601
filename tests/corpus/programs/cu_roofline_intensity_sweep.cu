// Sweeps the arithmetic intensity of a streaming kernel, and prints one CSV row for each.
// claim: confirmed /^\d+,\s*[\d.]+,\s*([\d.]+),/
// claim: confirmed /^\d+,\s*[\d.]+,\s*[\d.]+,\s*([\d.]+),/
// claim: confirmed /^\d+,.*,\s*([\d.]+)$/
#include <cstdio>

__global__ void mix(float* v, int fmas) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  float x = v[i];
  for (int k = 0; k < fmas; k++) x = fmaf(x, 0.999f, 0.25f);
  v[i] = x;
}

static void begin_timing(cudaEvent_t* a, cudaEvent_t* b) {
  cudaEventCreate(a);
  cudaEventCreate(b);
  cudaEventRecord(*a);
}

static float end_timing(cudaEvent_t a, cudaEvent_t b) {
  float ms;
  cudaEventRecord(b);
  cudaEventSynchronize(b);
  cudaEventElapsedTime(&ms, a, b);
  cudaEventDestroy(a);
  cudaEventDestroy(b);
  return ms;
}

int main() {
  cudaDeviceProp p;
  int khz;
  cudaGetDeviceProperties(&p, 0);
  cudaDeviceGetAttribute(&khz, cudaDevAttrMemoryClockRate, 0);
  printf("Device:           %s (%d SMs)\n", p.name, p.multiProcessorCount);
  printf("Memory clock:     %d MHz\n", khz / 1000);
  printf("Theoretical peak: %.2f GB/sec\n", 2e-6 * khz * p.memoryBusWidth / 8);
  const size_t n = 96 << 20;
  float* v;
  cudaMalloc(&v, 4 * n);
  cudaMemset(v, 0, 4 * n);
  mix<<<n / 256, 256>>>(v, 1);
  cudaDeviceSynchronize();
  puts("Compute iters, Flops/byte, ex.time (ms), GFLOPS, GB/sec");
  for (int fmas : {1, 6, 20, 48, 112, 320, 768}) {
    cudaEvent_t a, b;
    begin_timing(&a, &b);
    mix<<<n / 256, 256>>>(v, fmas);
    double ms = end_timing(a, b);
    printf("%5d, %8.3f, %7.3f, %9.2f, %8.2f\n", fmas, fmas / 4.0, ms, 2e-6 * fmas * n / ms,
           8e-6 * n / ms);
  }
}
