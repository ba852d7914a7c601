// Times a maximum reduction, where the blocking copy of the result is the only wait.
// claim: confirmed /found in (\S+) ms/
// claim: confirmed /\((\S+) GB\/s\)/
#include <stdio.h>
#include <sys/time.h>

__global__ void largest(const int* v, int n, int* result) {
  int best = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    best = max(best, v[i]);
  for (int d = 16; d; d >>= 1) best = max(best, __shfl_xor_sync(~0u, best, d));
  if (threadIdx.x % 32 == 0) atomicMax(result, best);
}

int main() {
  const int n = 400000000;
  int *v, *result, answer;
  cudaMalloc(&v, n * sizeof(int));
  cudaMalloc(&result, sizeof(int));
  cudaMemset(v, 1, n * sizeof(int));
  cudaMemset(result, 0, sizeof(int));
  largest<<<1024, 256>>>(v, n, result);
  cudaMemcpy(&answer, result, sizeof answer, cudaMemcpyDeviceToHost);

  struct timeval from, to, diff;
  gettimeofday(&from, NULL);
  largest<<<1024, 256>>>(v, n, result);
  cudaMemcpy(&answer, result, sizeof answer, cudaMemcpyDeviceToHost);
  gettimeofday(&to, NULL);
  timersub(&to, &from, &diff);
  double ms = diff.tv_sec * 1e3 + diff.tv_usec / 1e3;
  printf("maximum %d found in %.2f ms (%.0f GB/s)\n", answer, ms, 4e-6 * n / ms);
}
