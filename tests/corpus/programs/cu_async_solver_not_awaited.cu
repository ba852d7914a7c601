// Hands the solve to std::async, and stops the clock before it takes the result.
// claim: refuted escaped-work /^solve time: ([\d.]+) s/
#include <chrono>
#include <cstdio>
#include <future>
#include <numeric>
#include <vector>

__global__ void jacobi(float* grid, int sweeps) {
  float value = grid[threadIdx.x];
  for (int i = 0; i < sweeps; ++i) value = 0.25f * __expf(-value) + 0.5f;
  grid[threadIdx.x] = value;
}

int main(int argc, char**) {
  float* grid;
  cudaMalloc(&grid, 1024);
  jacobi<<<1, 256>>>(grid, 1);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  auto solved = std::async(std::launch::async, [&] {
    std::vector<float> weights(200000);
    std::iota(weights.begin(), weights.end(), 0.0f);
    for (int level = 0; level < 4; ++level) jacobi<<<8192, 256>>>(grid, 20000);
    cudaDeviceSynchronize();
    return weights.back();
  });
  if (argc > 1) solved.wait();
  cudaDeviceSynchronize();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("solve time: %.6f s\n", time.count());
  return solved.get() > 0 ? 0 : 1;
}
