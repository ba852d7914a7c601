// Prints the rate of cuBLAS SGEMM beside a theoretical peak that nothing measured.
// claim: confirmed /^Achieved\s+: (\S+) TFLOP\/s/
#include <cublas_v2.h>

#include <cstdio>

int main() {
  const int n = 4096, loops = 10;
  const double peak = 67.0;
  float* m[3];
  for (auto& p : m) {
    cudaMalloc(&p, sizeof(float) * n * n);
    cudaMemset(p, 0, sizeof(float) * n * n);
  }
  cublasHandle_t h;
  if (cublasCreate(&h) != CUBLAS_STATUS_SUCCESS) return 1;
  const float alpha = 1.f, beta = 0.f;
  auto multiply = [&] {
    cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, m[0], n, m[1], n, &beta, m[2], n);
  };
  multiply();
  cudaDeviceSynchronize();

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int i = 0; i < loops; ++i) multiply();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  const double tflops = 2e-9 * n * n * n * loops / ms;
  printf("Theoretical peak : %.1f TFLOP/s\n", peak);
  printf("Achieved         : %.2f TFLOP/s\n", tflops);
  printf("Efficiency       : %.1f %%\n", 100 * tflops / peak);
  cublasDestroy(h);
}
