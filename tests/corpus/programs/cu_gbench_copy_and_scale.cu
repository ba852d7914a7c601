// Google Benchmark of a copy and of a kernel over sizes, with its own choice of iterations.
// claim: confirmed /^BM_\S+\s+([\d.]+) [nmu]s/
// claim: confirmed /bytes_per_second=([\d.]+)/
#include <benchmark/benchmark.h>

__global__ void scale(float* data, long n) {
  const long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i < n) data[i] *= 1.0001f;
}

static float* buffer;

static void BM_Copy(benchmark::State& state) {
  const long n = state.range(0);
  for (auto _ : state) {
    cudaMemcpy(buffer, buffer + n, n * sizeof(float), cudaMemcpyDeviceToDevice);
    cudaDeviceSynchronize();
  }
  state.SetBytesProcessed(state.iterations() * n * 2 * sizeof(float));
}
BENCHMARK(BM_Copy)->Arg(1 << 26)->MinTime(0.02)->UseRealTime()->Unit(benchmark::kMillisecond);

static void BM_Scale(benchmark::State& state) {
  const long n = state.range(0);
  for (auto _ : state) {
    scale<<<n / 512, 512>>>(buffer, n);
    cudaDeviceSynchronize();
  }
}
BENCHMARK(BM_Scale)->RangeMultiplier(4)->Range(1 << 24, 1 << 28)->MinTime(0.02)->UseRealTime();

int main(int argc, char** argv) {
  cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  cudaMalloc(&buffer, sizeof(float) << 28);
  scale<<<1, 512>>>(buffer, 512);
  cudaMemcpy(buffer, buffer + 512, 512, cudaMemcpyDeviceToDevice);
  cudaDeviceSynchronize();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
