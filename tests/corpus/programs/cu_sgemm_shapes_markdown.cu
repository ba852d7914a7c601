// Tabulates cuBLAS on some layer shapes, in the belief that cublasSgemm blocks.
// claim: refuted host-timer-no-sync /^\|\s*\d+x\d+x\d+\s*\|\s*(\S+) \|/
// claim: refuted host-timer-no-sync /^\|\s*\d+x\d+x\d+\s*\|[^|]+\|\s*(\S+) \|/
#include <cublas_v2.h>

#include <chrono>
#include <cstdio>
#include <string>

struct Shape {
  int m, n, k;
};

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const Shape shapes[] = {
      {2560, 3000, 2560}, {5124, 1500, 2048}, {4096, 7000, 4096}, {7680, 3000, 2560}};
  const size_t bytes = 32000000 * sizeof(float);
  float *A, *B, *C;
  for (float** p : {&A, &B, &C}) {
    cudaMalloc(p, bytes);
    cudaMemset(*p, 0x3c, bytes);
  }
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float alpha = 1, beta = 0;
  const int repeats = 7;

  puts("| M x N x K      | latency (us) |    TFLOPS |");
  puts("|----------------|--------------|-----------|");
  for (auto s : shapes) {
    auto gemm = [&] {
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, s.m, s.n, s.k, &alpha, A, s.m, B, s.k, &beta, C,
                  s.m);
    };
    gemm();
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    for (int r = 0; r < repeats; ++r) gemm();
    if (fixed) cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> span = std::chrono::steady_clock::now() - start;
    double us = span.count() / repeats;
    auto name = std::to_string(s.m) + "x" + std::to_string(s.n) + "x" + std::to_string(s.k);
    printf("| %-14s | %12.1f | %9.2f |\n", name.c_str(), us, 2.0 * s.m * s.n * s.k / us / 1e6);
  }
  cudaDeviceSynchronize();
  cublasDestroy(handle);
}
