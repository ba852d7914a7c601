// Prices call options on the CPU and the GPU, and prints both times, the speed-up and the error.
// claim: confirmed /^GPU: (\S+) ms/
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <vector>

__host__ __device__ float call_price(int i) {
  const float spot = 50.f + (i % 1000) * 0.1f, strike = 100.f, rate = 0.02f, vol = 0.3f;
  const float d1 = (logf(spot / strike) + rate + vol * vol / 2) / vol, d2 = d1 - vol;
  return 0.5f * (spot * erfcf(-d1 * 0.7071068f) - strike * expf(-rate) * erfcf(-d2 * 0.7071068f));
}

__global__ void price_all(float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = call_price(i);
}

int main() {
  using Clock = std::chrono::high_resolution_clock;
  using Ms = std::chrono::duration<double, std::milli>;
  const int n = 1 << 22;
  std::vector<float> want(n), got(n);
  float* out;
  cudaMalloc(&out, n * sizeof(float));
  price_all<<<n / 256, 256>>>(out);
  cudaDeviceSynchronize();

  const auto t0 = Clock::now();
  price_all<<<n / 256, 256>>>(out);
  cudaDeviceSynchronize();
  const auto t1 = Clock::now();
  for (int i = 0; i < n; ++i) want[i] = call_price(i);
  const auto t2 = Clock::now();

  cudaMemcpy(got.data(), out, n * sizeof(float), cudaMemcpyDeviceToHost);
  float error = 0;
  for (int i = 0; i < n; ++i) error = std::max(error, std::fabs(got[i] - want[i]));
  std::cout << "CPU: " << Ms(t2 - t1).count() << " ms\nGPU: " << Ms(t1 - t0).count() << " ms\n";
  std::cout << "Speedup: " << Ms(t2 - t1) / Ms(t1 - t0) << "x\nMax error: " << error << "\n";
}

// claim: confirmed /^Speedup: (\S+)x/
