// Times one SGEMM, which is the first and so includes the library's loading of its kernels.
// claim: doubtful cold-start /^cublasSgemm 1536x1536: (\S+) ms/
// claim: doubtful cold-start /=> (\S+) TFLOPS/
#include <cublas_v2.h>

#include <chrono>
#include <cstdio>

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1536;
  float* m;
  cudaMalloc(&m, 3 * n * n * sizeof(float));
  cudaMemset(m, 0, 3 * n * n * sizeof(float));
  float *a = m, *b = m + n * n, *c = m + 2 * n * n;
  cublasHandle_t handle;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
  const float alpha = 1, beta = 0;
  if (fixed)
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &alpha, a, n, b, n, &beta, c, n);
  cudaDeviceSynchronize();

  auto start = std::chrono::system_clock::now();
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &alpha, a, n, b, n, &beta, c, n);
  cudaDeviceSynchronize();
  std::chrono::duration<double, std::milli> ms = std::chrono::system_clock::now() - start;
  printf("cublasSgemm %dx%d: %.3f ms => %.3f TFLOPS\n", n, n, ms.count(),
         2e-9 * n * n * n / ms.count());
  cublasDestroy(handle);
}
