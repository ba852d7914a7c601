// Keeps the fastest of eight naive matmuls, and waits only after it has read the clock.
// claim: refuted host-timer-no-sync /^best of 8: (\S+) s /
// claim: refuted host-timer-no-sync /\((\S+) GFLOP\/s\)/
#include <stdio.h>
#include <time.h>

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  float acc = 0;
  for (int k = 0; k < n; k++) acc += a[row * n + k] * b[k * n + col];
  c[row * n + col] = acc;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 2048;
  float *a, *b, *c;
  cudaMalloc(&a, 4 * n * n);
  cudaMalloc(&b, 4 * n * n);
  cudaMalloc(&c, 4 * n * n);
  cudaMemset(a, 0, 4 * n * n);
  cudaMemset(b, 0, 4 * n * n);
  dim3 grid(n / 16, n / 16), block(16, 16);
  matmul<<<grid, block>>>(a, b, c, n);
  cudaDeviceSynchronize();

  double best = 1e30;
  for (int trial = 0; trial < 8; trial++) {
    struct timespec t0, t1;
    clock_gettime(CLOCK_MONOTONIC, &t0);
    matmul<<<grid, block>>>(a, b, c, n);
    if (fixed) cudaDeviceSynchronize();
    clock_gettime(CLOCK_MONOTONIC, &t1);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    double s = (t1.tv_sec - t0.tv_sec) + 1e-9 * (t1.tv_nsec - t0.tv_nsec);
    if (s < best) best = s;
  }
  printf("M = N = K = %d\n", n);
  printf("best of 8: %.3e s (%.1f GFLOP/s)\n", best, 2e-9 * n * n * n / best);
}
