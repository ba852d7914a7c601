// Measures the latency of 400 embedding lookups one by one, and prints percentiles.
// claim: confirmed /p50=(\S+)us/
// claim: confirmed /p90=(\S+)us/
// claim: confirmed /p99=(\S+)us/
// claim: confirmed /max=(\S+)us/
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void lookup(const float* table, float* out, unsigned vocabulary, unsigned request) {
  unsigned row = (blockIdx.x * 2654435761u + request * 40503u) % vocabulary;
  out[blockIdx.x * 512 + threadIdx.x] = table[row * 512 + threadIdx.x];
}

int main() {
  const unsigned vocabulary = 250000, tokens = 32768;
  float *table, *out;
  cudaMalloc(&table, sizeof(float) * vocabulary * 512);
  cudaMalloc(&out, sizeof(float) * tokens * 512);
  cudaMemset(table, 0, sizeof(float) * vocabulary * 512);
  for (int i = 0; i < 5; ++i) lookup<<<tokens, 512>>>(table, out, vocabulary, i);
  cudaDeviceSynchronize();

  std::vector<double> latency;
  for (int request = 0; request < 400; ++request) {
    auto arrived = std::chrono::steady_clock::now();
    lookup<<<tokens, 512>>>(table, out, vocabulary, request);
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> d = std::chrono::steady_clock::now() - arrived;
    latency.push_back(d.count());
  }
  std::sort(latency.begin(), latency.end());
  auto p = [&](int percent) { return latency[(latency.size() - 1) * percent / 100]; };
  printf("requests=%zu slo=5ms\n", latency.size());
  printf("latency p50=%.1fus p90=%.1fus p99=%.1fus max=%.1fus\n", p(50), p(90), p(99), p(100));
}
