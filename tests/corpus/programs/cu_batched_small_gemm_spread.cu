// Times strided batched DGEMM with a pool of events, and prints the mean and its deviation.
// claim: confirmed /^dim \d+ x \d+ matrices: (\S+) ±/
// claim: confirmed /=> (\S+) Gflop\/s$/
#include <cublas_v2.h>

#include <cmath>
#include <cstdio>

int main() {
  constexpr int trials = 15, count = 7500;
  const size_t bytes = sizeof(double) * 72 * 72 * count;
  double* m[3];
  for (auto& p : m) {
    cudaMalloc(&p, bytes);
    cudaMemset(p, 0, bytes);
  }
  cublasHandle_t h;
  cublasCreate(&h);
  cudaEvent_t before[trials], after[trials];
  for (int i = 0; i < trials; ++i) {
    cudaEventCreate(before + i);
    cudaEventCreate(after + i);
  }
  const double alpha = 1.5, beta = 0.5;
  for (int d : {27, 45, 72}) {
    auto call = [&] {
      cublasDgemmStridedBatched(h, CUBLAS_OP_N, CUBLAS_OP_N, d, d, d, &alpha, m[0], d, d * d, m[1],
                                d, d * d, &beta, m[2], d, d * d, count);
    };
    for (int i = 0; i < 3; ++i) call();
    cudaDeviceSynchronize();
    for (int i = 0; i < trials; ++i) {
      cudaEventRecord(before[i]);
      call();
      cudaEventRecord(after[i]);
    }
    cudaDeviceSynchronize();
    double s1 = 0, s2 = 0;
    for (int i = 0; i < trials; ++i) {
      float ms;
      cudaEventElapsedTime(&ms, before[i], after[i]);
      s1 += 1e3 * ms;
      s2 += 1e6 * ms * ms;
    }
    const double mean = s1 / trials, sd = std::sqrt(std::fmax(0, s2 / trials - mean * mean));
    std::printf("dim %d x %d matrices: %.1f ± %.1f µs => %.4g Gflop/s\n", d, count, mean, sd,
                2e-3 * d * d * d * count / mean);
  }
  cublasDestroy(h);
}
