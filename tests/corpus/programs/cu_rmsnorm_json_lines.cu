// Benchmarks RMS normalization at several widths, polling for the end, and prints JSON lines.
// claim: confirmed /"latency_us": ([-\d.e+]+)/
// claim: confirmed /"tokens_per_sec": ([-\d.e+]+)/
// claim: confirmed /"bandwidth_gbps": ([-\d.e+]+)/
#include <cstdio>
#include <initializer_list>
#include <thread>

__global__ void rmsnorm(const float* x, float* y, int hidden) {
  const size_t row = size_t(blockIdx.x * 4 + threadIdx.y) * hidden;
  float squares = 0;
  for (int c = threadIdx.x; c < hidden; c += 32) squares += x[row + c] * x[row + c];
  for (int m = 16; m > 0; m >>= 1) squares += __shfl_xor_sync(0xffffffff, squares, m);
  const float scale = rsqrtf(squares / hidden + 1e-6f);
  for (int c = threadIdx.x; c < hidden; c += 32) y[row + c] = x[row + c] * scale;
}

int main() {
  const int tokens = 24576, widest = 5120, iters = 50;
  float *x, *y;
  cudaMalloc(&x, sizeof(float) * tokens * widest);
  cudaMalloc(&y, sizeof(float) * tokens * widest);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemsetAsync(x, 0x3d, sizeof(float) * tokens * widest, stream);
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);

  for (int hidden : {896, 2304, 3584, widest}) {
    auto run = [&](int times) {
      while (times--) rmsnorm<<<tokens / 4, dim3(32, 4), 0, stream>>>(x, y, hidden);
    };
    run(3);
    cudaStreamSynchronize(stream);
    cudaEventRecord(start, stream);
    run(iters);
    cudaEventRecord(end, stream);
    while (cudaEventQuery(end) == cudaErrorNotReady)
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    float total_ms;
    cudaEventElapsedTime(&total_ms, start, end);
    const double us = 1e3 * total_ms / iters;
    printf(
        "{\"op\": \"rmsnorm\", \"hidden\": %d, \"iters\": %d, \"latency_us\": %.2f, "
        "\"tokens_per_sec\": %.0f, \"bandwidth_gbps\": %.1f}\n",
        hidden, iters, us, tokens / us * 1e6, 8e-3 * tokens * hidden / us);
  }
}
