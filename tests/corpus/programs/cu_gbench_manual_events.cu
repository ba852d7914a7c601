// Google Benchmark with manual time from events, repeated, and written to a CSV file too.
// claim: confirmed /^BM_Hash\S+(?:manual_time|mean|median)\s+([\d.]+) ms/
// claim: confirmed /^"BM_Hash\S+(?:manual_time|mean|median)",\d+,([\d.]+),/
#include <benchmark/benchmark.h>

#include <string>

__global__ void hash(unsigned* out) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 3000; ++i) x = (x ^ (x >> 7)) * 2654435761u + i;
  out[threadIdx.x] = x;
}

static void BM_Hash(benchmark::State& state) {
  unsigned* out;
  cudaMalloc(&out, 1024);
  cudaEvent_t begin, end;
  cudaEventCreate(&begin);
  cudaEventCreate(&end);
  hash<<<8192, 256>>>(out);
  for (auto _ : state) {
    cudaEventRecord(begin);
    hash<<<8192, 256>>>(out);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float ms = 0;
    cudaEventElapsedTime(&ms, begin, end);
    state.SetIterationTime(ms / 1000);
  }
  cudaEventDestroy(begin);
  cudaEventDestroy(end);
  cudaFree(out);
}
BENCHMARK(BM_Hash)->UseManualTime()->Iterations(12)->Repetitions(3)->Unit(benchmark::kMillisecond);

int main(int, char** argv) {
  std::string file = "--benchmark_out=hash.csv", format = "--benchmark_out_format=csv";
  char* words[] = {argv[0], file.data(), format.data()};
  int count = 3;
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
}
