// Times a matrix-vector product with a helper that returns a mean, and divides that again.
// claim: refuted wrong-arithmetic /^Average matvec time: (\S+) ms/
#include <cstdio>

__global__ void matvec(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int j = threadIdx.x; j < n; j += 32) sum += a[(size_t)blockIdx.x * n + j] * x[j];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

template <typename Kernel>
float bench(int repeats, Kernel run) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  run();
  cudaDeviceSynchronize();
  cudaEventRecord(start);
  for (int i = 0; i < repeats; ++i) run();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  return ms / repeats;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 16384, repeats = 30;
  float *a, *x, *y;
  cudaMalloc(&a, sizeof(float) * n * n);
  cudaMalloc(&x, sizeof(float) * n);
  cudaMalloc(&y, sizeof(float) * n);
  cudaMemset(a, 0, sizeof(float) * n * n);
  cudaMemset(x, 0, sizeof(float) * n);
  float ms = bench(repeats, [=] { matvec<<<n, 32>>>(a, x, y, n); });
  printf("n = %d, repeats = %d\n", n, repeats);
  printf("Average matvec time: %.6f ms\n", fixed ? ms : ms / repeats);
}
