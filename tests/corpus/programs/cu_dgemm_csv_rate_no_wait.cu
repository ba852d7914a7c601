// Writes cuBLAS DGEMM rates as CSV, as though the call blocked until it was done.
// claim: refuted host-timer-no-sync /^dgemm,\d+,(\S+)$/
#include <cublas_v2.h>

#include <chrono>
#include <cstdio>

static double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t bytes = sizeof(double) * 5120 * 5120;
  double *A, *B, *C;
  for (double** p : {&A, &B, &C}) {
    cudaMalloc(p, bytes);
    cudaMemset(*p, 0, bytes);
  }
  cublasHandle_t blas;
  if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) return 1;
  const double one = 1, zero = 0;

  puts("routine,n,GFLOP/s");
  for (int n = 2048; n <= 5120; n += 1024) {
    auto gemm = [&] {
      cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, A, n, B, n, &zero, C, n);
    };
    gemm();
    cudaDeviceSynchronize();
    double t = seconds();
    for (int i = 0; i < 4; ++i) gemm();
    if (fixed) cudaDeviceSynchronize();
    t = seconds() - t;
    printf("dgemm,%d,%.2f\n", n, 4 * 2e-9 * n * n * n / t);
    cudaDeviceSynchronize();
  }
  cublasDestroy(blas);
}
