// Forms a covariance matrix with cuBLAS, and times the library's very first call.
// claim: doubtful cold-start /^Covariance on the GPU: (\S+) ms/
// claim: doubtful cold-start /^That is (\S+) GFlop\/s/
#include <cublas_v2.h>

#include <chrono>
#include <iostream>
#include <random>
#include <vector>

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int features = 784, samples = 6000;
  std::vector<float> data(features * samples);
  std::mt19937 rng(7);
  std::uniform_real_distribution<float> centred(-1, 1);
  for (auto& v : data) v = centred(rng);

  float *x, *cov;
  cudaMalloc(&x, data.size() * sizeof(float));
  cudaMalloc(&cov, features * features * sizeof(float));
  cudaMemcpy(x, data.data(), data.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float scale = 1.0f / (samples - 1), zero = 0;
  auto covariance = [&] {
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, features, features, samples, &scale, x, features,
                x, features, &zero, cov, features);
    cudaDeviceSynchronize();
  };
  if (fixed) covariance();

  const auto t0 = std::chrono::steady_clock::now();
  covariance();
  const auto t1 = std::chrono::steady_clock::now();

  float variance;
  cudaMemcpy(&variance, cov, sizeof(float), cudaMemcpyDeviceToHost);
  const double ms = std::chrono::duration<double, std::milli>(t1 - t0).count();
  std::cout << samples << " samples of " << features << " features, var[0] = " << variance << '\n';
  std::cout << "Covariance on the GPU: " << ms << " ms\n";
  std::cout << "That is " << 2e-6 * features * features * samples / ms << " GFlop/s\n";
  cublasDestroy(handle);
}
