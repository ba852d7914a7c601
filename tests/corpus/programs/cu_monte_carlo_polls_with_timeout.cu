// Estimates pi, and polls the stop event under a timeout before reading the time.
// claim: confirmed /^sampling finished after (\S+) ms/
// claim: confirmed /, (\S+) Gsamples\/s/
#include <unistd.h>

#include <cstdio>

__global__ void darts(unsigned long long* hits, int throws) {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x + 1) * 2654435761u, inside = 0;
  for (int i = 0; i < throws; ++i) {
    float x = (state = state * 1664525u + 1013904223u) * 0x1p-32f;
    float y = (state = state * 1664525u + 1013904223u) * 0x1p-32f;
    inside += x * x + y * y < 1.f;
  }
  atomicAdd(hits, (unsigned long long)inside);
}

int main() {
  const int blocks = 2048, throws = 50000, timeout_s = 30, poll_us = 500;
  printf("timeout: %d s\npoll interval: %d us\n", timeout_s, poll_us);
  unsigned long long *hits, inside;
  cudaMalloc(&hits, sizeof inside);
  cudaMemset(hits, 0, sizeof inside);
  darts<<<1, 32>>>(hits, 0);
  cudaDeviceSynchronize();

  cudaEvent_t start, done;
  cudaEventCreate(&start);
  cudaEventCreate(&done);
  cudaEventRecord(start);
  darts<<<blocks, 256>>>(hits, throws);
  cudaEventRecord(done);
  for (int slept = 0; cudaEventQuery(done) == cudaErrorNotReady; slept += poll_us) {
    if (slept > timeout_s * 1000000) return 1;
    usleep(poll_us);
  }
  float ms;
  cudaEventElapsedTime(&ms, start, done);
  cudaMemcpy(&inside, hits, sizeof inside, cudaMemcpyDeviceToHost);
  const double samples = 256.0 * blocks * throws;
  printf("pi is about %.6f\n", 4 * inside / samples);
  printf("sampling finished after %.2f ms, %.1f Gsamples/s\n", ms, samples / ms / 1e6);
}
