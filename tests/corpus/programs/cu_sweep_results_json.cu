// Sweeps a reduction over sizes, and leaves the results only in a JSON file.
// claim: confirmed /"seconds": ([\d.e-]+)/
// claim: confirmed /"gb_per_s": ([\d.e-]+)/
#include <cstdio>
#include <fstream>

__global__ void sum(const float* in, float* out, long n) {
  float own = 0;
  for (long i = blockIdx.x * long(blockDim.x) + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    own += in[i];
  if (own != 0) atomicAdd(out, own);
}

int main() {
  float* data;
  cudaMalloc(&data, sizeof(float) << 28);
  cudaMemset(data, 0, sizeof(float) << 28);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  sum<<<2048, 256>>>(data, data, 1024);
  std::ofstream file("reduction.json.part");
  file << "[\n";
  for (long n = 1 << 24; n <= 1 << 28; n *= 2) {
    float best = 1e9;
    for (int run = 0; run < 8; ++run) {
      float ms = 0;
      cudaEventRecord(start);
      sum<<<2048, 256>>>(data, data, n);
      cudaEventRecord(stop);
      cudaEventSynchronize(stop);
      cudaEventElapsedTime(&ms, start, stop);
      best = ms < best ? ms : best;
    }
    file << "  {\n    \"n\": " << n << ",\n    \"seconds\": " << best / 1e3
         << ",\n    \"gb_per_s\": " << n * 4 / best / 1e6 << (n < 1 << 28 ? "\n  },\n" : "\n  }\n");
  }
  file << "]\n";
  file.close();
  return std::rename("reduction.json.part", "reduction.json");
}
