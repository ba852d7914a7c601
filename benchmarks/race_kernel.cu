// Prints the median time of a kernel that fills the GPU with arithmetic: race_kernel STEPS.
#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

namespace {

constexpr int blocks = 1024;
constexpr int threads = 256;

__global__ void iterate(float* results, int steps) {
  auto value = static_cast<float>(threadIdx.x);
  for (int i = 0; i < steps; ++i) value = value * 0.999F + 1;
  results[blockIdx.x * threads + threadIdx.x] = value;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int steps = std::stoi(argv[1]);
  float* results = nullptr;
  cudaMalloc(&results, sizeof(float) * blocks * threads);
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  iterate<<<blocks, threads>>>(results, steps);
  std::array<float, 11> times{};
  for (float& ms : times) {
    cudaEventRecord(start);
    iterate<<<blocks, threads>>>(results, steps);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
  }
  std::ranges::sort(times);
  std::printf("kernel: %.5f ms\n", times[times.size() / 2]);
}
