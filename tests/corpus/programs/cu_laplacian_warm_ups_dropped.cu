// Times every run of a 3D Laplacian, drops the three warm-ups, and summarizes the rest.
// claim: confirmed /^min\/avg\/max = ([^\/]+)\//
// claim: confirmed /^min\/avg\/max = [^\/]+\/([^\/]+)\//
// claim: confirmed /^min\/avg\/max = [^\/]+\/[^\/]+\/(\S+) ms/
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int L = 384, kPlane = L * L;

__global__ void laplacian(const float* f, float* out) {
  int x = threadIdx.x + 1, y = blockIdx.x + 1, z = blockIdx.y + 1, i = z * kPlane + y * L + x;
  out[i] = f[i - 1] + f[i + 1] + f[i - L] + f[i + L] + f[i - kPlane] + f[i + kPlane] - 6 * f[i];
}

int main() {
  const int skip = 3, keep = 15;
  float *f, *out;
  cudaMalloc(&f, sizeof(float) * kPlane * L);
  cudaMalloc(&out, sizeof(float) * kPlane * L);
  cudaMemset(f, 0, sizeof(float) * kPlane * L);
  cudaDeviceSynchronize();

  std::vector<double> ms;
  for (int run = 0; run < skip + keep; ++run) {
    const auto a = std::chrono::steady_clock::now();
    laplacian<<<dim3(L - 2, L - 2), L - 2>>>(f, out);
    cudaDeviceSynchronize();
    const auto b = std::chrono::steady_clock::now();
    ms.push_back(std::chrono::duration<double, std::milli>(b - a).count());
  }
  ms.erase(ms.begin(), ms.begin() + skip);
  const auto [low, high] = std::minmax_element(ms.begin(), ms.end());
  printf("grid %d^3, %d runs kept\n", L, keep);
  printf("min/avg/max = %.3f/%.3f/%.3f ms\n", *low,
         std::accumulate(ms.begin(), ms.end(), 0.0) / keep, *high);
}
