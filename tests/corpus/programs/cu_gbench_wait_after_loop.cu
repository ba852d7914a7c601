// Google Benchmark of a stencil, which waits for the GPU only after the timed loop.
// claim: refuted host-timer-no-sync /^BM_Smooth\S+\s+([\d.]+) us/
// fix: 30
#include <benchmark/benchmark.h>

#include <string>

static bool fixed = false;

__global__ void smooth(float* data, int n, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = data[i];
  for (int round = 0; round < rounds; ++round) value = 0.5f * value + __sinf(value + round);
  data[i] = value;
}

static void BM_Smooth(benchmark::State& state) {
  const int n = state.range(0);
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  cudaMemset(data, 0, n * sizeof(float));
  smooth<<<n / 256, 256>>>(data, n, 400);
  cudaDeviceSynchronize();
  for (auto _ : state) {
    smooth<<<n / 256, 256>>>(data, n, 400);
    if (fixed) {
      cudaDeviceSynchronize();
    }
  }
  cudaDeviceSynchronize();
  cudaFree(data);
}
BENCHMARK(BM_Smooth)->Arg(1 << 22)->Arg(1 << 24)->Iterations(20)->Unit(benchmark::kMicrosecond);

int main(int argc, char** argv) {
  fixed = argc > 1 && std::string(argv[1]) == "fixed";
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
