// Loops that tracing slows down. Each prints a name, a time and its unit.
#include <chrono>
#include <cstdio>

namespace {

constexpr int passes = 3000;
constexpr int most_items = 1 << 22;

__global__ void empty() {}

__global__ void scale(float* items, int count) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) items[i] = items[i] * 0.5F + 1;
}

template <class Pass>
void time_on_host(const char* name, const Pass& pass) {
  for (int i = 0; i < 200; ++i) pass();
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < passes; ++i) pass();
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("%s: %.4f us\n", name, time.count() / passes);
}

template <class Pass>
void time_by_events(const char* name, int passes_in_run, const Pass& pass) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  pass();
  cudaDeviceSynchronize();
  double total = 0;
  for (int run = 0; run < passes / passes_in_run; ++run) {
    cudaEventRecord(start);
    for (int i = 0; i < passes_in_run; ++i) pass();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
    total += ms;
  }
  std::printf("%s: %.4f us\n", name, 1e3 * total / passes);
}

}  // namespace

int main() {
  float* items = nullptr;
  float* pinned = nullptr;
  cudaMalloc(&items, most_items * sizeof(float));
  cudaMallocHost(&pinned, 4096);
  const auto launch = [&](int count) { scale<<<count / 256, 256>>>(items, count); };
  const auto empty_kernel = [] { empty<<<1, 1>>>(); };

  time_on_host("empty", empty_kernel);
  time_on_host("small", [&] { launch(1 << 14); });
  time_on_host("medium", [&] { launch(1 << 20); });
  time_on_host("large", [&] { launch(most_items); });
  time_on_host("waited", [&] {
    launch(1 << 14);
    cudaDeviceSynchronize();
  });
  time_on_host("memset", [&] { cudaMemsetAsync(items, 0, 4096); });
  time_on_host("upload", [&] { cudaMemcpyAsync(items, pinned, 4096, cudaMemcpyHostToDevice); });
  time_on_host("download", [&] {
    launch(1 << 14);
    float first = 0;
    cudaMemcpy(&first, items, sizeof first, cudaMemcpyDeviceToHost);
  });
  time_by_events("events-one-small", 1, [&] { launch(1 << 14); });
  time_by_events("events-one-large", 1, [&] { launch(most_items); });
  time_by_events("events-hundred", 100, empty_kernel);
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
