// Counts the bytes of a text many times over, and summarizes the latencies.
// claim: confirmed /min = (\S+) ms/
// claim: confirmed /max = (\S+) ms/
// claim: confirmed /mean = (\S+) ms/
// claim: confirmed /median = (\S+) ms/
// claim: confirmed /percentile\(90%\) = (\S+) ms/
// claim: confirmed /Throughput: (\S+) qps/
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>

__global__ void countBytes(const unsigned char* text, int length, unsigned* bins) {
  __shared__ unsigned local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < length; i += gridDim.x * 256)
    atomicAdd(&local[text[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main() {
  const int length = 211938580, queries = 101;
  std::vector<unsigned char> text(length);
  for (unsigned i = 0; i < length; ++i) text[i] = ' ' + (i * 2246822519u >> 26);
  unsigned char* dText;
  unsigned* dBins;
  cudaMalloc(&dText, length);
  cudaMalloc(&dBins, 256 * sizeof(unsigned));
  cudaMemcpy(dText, text.data(), length, cudaMemcpyHostToDevice);
  auto query = [&] {
    cudaMemsetAsync(dBins, 0, 256 * sizeof(unsigned));
    countBytes<<<2112, 256>>>(dText, length, dBins);
  };
  for (int i = 0; i < 5; ++i) query();
  cudaDeviceSynchronize();

  std::vector<cudaEvent_t> marks(2 * queries);
  for (auto& e : marks) cudaEventCreate(&e);
  for (int i = 0; i < queries; ++i) {
    cudaEventRecord(marks[2 * i]);
    query();
    cudaEventRecord(marks[2 * i + 1]);
  }
  cudaEventSynchronize(marks.back());
  std::vector<float> t(queries);
  for (int i = 0; i < queries; ++i) cudaEventElapsedTime(&t[i], marks[2 * i], marks[2 * i + 1]);

  std::sort(t.begin(), t.end());
  double mean = std::accumulate(t.begin(), t.end(), 0.0) / queries, variance = 0;
  for (float v : t) variance += (v - mean) * (v - mean) / (queries - 1);
  std::cout << "[I] === Performance summary ===\n[I] Throughput: " << 1000 / mean << " qps\n"
            << "[I] Latency: min = " << t.front() << " ms, max = " << t.back()
            << " ms, mean = " << mean << " ms, median = " << t[queries / 2]
            << " ms, percentile(90%) = " << t[90] << " ms\n"
            << "[I] Standard deviation: " << std::sqrt(variance) << " ms" << std::endl;
}
