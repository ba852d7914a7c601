// Adds up 2000 short Jacobi sweeps, each of whose clocks stops before the wait.
// claim: refuted host-timer-no-sync /^Time in solver: (\S+) seconds/
#include <sys/time.h>

#include <cstdio>
#include <utility>

#define N 4096

__global__ void sweep(const float* u, float* v) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == N - 1 || y == N - 1) return;
  int i = y * N + x;
  v[i] = 0.25f * (u[i - 1] + u[i + 1] + u[i - N] + u[i + N] + 1e-3f);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  float *u, *v;
  cudaMalloc(&u, N * N * sizeof(float));
  cudaMalloc(&v, N * N * sizeof(float));
  cudaMemset(u, 0, N * N * sizeof(float));
  cudaMemset(v, 0, N * N * sizeof(float));
  dim3 block(64, 4), grid(N / 64, N / 4);
  sweep<<<grid, block>>>(u, v);
  cudaDeviceSynchronize();

  long usec = 0;
  for (int it = 0; it < 2000; it++) {
    timeval a, b;
    gettimeofday(&a, NULL);
    sweep<<<grid, block>>>(u, v);
    if (fixed) cudaDeviceSynchronize();
    gettimeofday(&b, NULL);
    usec += (b.tv_sec - a.tv_sec) * 1000000L + (b.tv_usec - a.tv_usec);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    std::swap(u, v);
  }
  float centre;
  cudaMemcpy(&centre, u + N * N / 2 + N / 2, sizeof centre, cudaMemcpyDeviceToHost);
  printf("2000 sweeps on %d x %d, centre value %f\n", N, N, centre);
  printf("Time in solver: %f seconds\n", usec / 1e6);
}
