// Solves a triangular system with cuBLAS, and times the library's very first call.
// claim: doubtful cold-start /^cublasDtrsm took (\S+) seconds/
// claim: doubtful cold-start /^Performance: (\S+) GFlop\/s/
#include <cublas_v2.h>

#include <chrono>
#include <iostream>
#include <vector>

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 640, nrhs = 200;
  std::vector<double> A(n * n, 0.001), B(n * nrhs, 1.0);
  for (int i = 0; i < n; ++i) A[i * n + i] = 2.0;
  double *dA, *dB;
  cudaMalloc(&dA, A.size() * sizeof(double));
  cudaMalloc(&dB, B.size() * sizeof(double));
  cublasHandle_t handle;
  cublasCreate(&handle);
  cudaMemcpy(dA, A.data(), A.size() * sizeof(double), cudaMemcpyHostToDevice);
  const double alpha = 1.0;
  auto upload = [&] {
    cudaMemcpy(dB, B.data(), B.size() * sizeof(double), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
  };
  auto solve = [&] {
    cublasDtrsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                n, nrhs, &alpha, dA, n, dB, n);
    cudaDeviceSynchronize();
  };
  if (fixed) {
    upload();
    solve();
  }
  upload();

  auto t1 = std::chrono::high_resolution_clock::now();
  solve();
  auto t2 = std::chrono::high_resolution_clock::now();
  double secs = std::chrono::duration<double>(t2 - t1).count();

  cudaMemcpy(B.data(), dB, B.size() * sizeof(double), cudaMemcpyDeviceToHost);
  std::cout << "n = " << n << ", nrhs = " << nrhs << ", x[0] = " << B[0] << " (expected 0.5)\n";
  std::cout << "cublasDtrsm took " << secs << " seconds\n";
  std::cout << "Performance: " << 1e-9 * n * n * nrhs / secs << " GFlop/s\n";
  cublasDestroy(handle);
}
