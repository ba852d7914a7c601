// Compares two row-normalising kernels over three shapes, with a helper that never waits.
// claim: refuted host-timer-no-sync /avg (\S+) us,/
// claim: refuted host-timer-no-sync /effective (\S+) GiB\/s$/
#include <chrono>
#include <cstdio>

template <int LANES>
__global__ void l2_rows(const float* in, float* out, int rows, int cols) {
  int id = blockIdx.x * blockDim.x + threadIdx.x, row = id / LANES, lane = id % LANES;
  if (row >= rows) return;
  size_t base = size_t(row) * cols;
  float s = 1e-6f;
  for (int c = lane; c < cols; c += LANES) s += in[base + c] * in[base + c];
  for (int d = LANES / 2; d > 0; d /= 2) s += __shfl_xor_sync(~0u, s, d);
  for (int c = lane; c < cols; c += LANES) out[base + c] = in[base + c] * rsqrtf(s);
}

template <class F>
double bench_us(F run, int reps, bool wait) {
  run();
  cudaDeviceSynchronize();
  auto a = std::chrono::high_resolution_clock::now();
  for (int i = 0; i < reps; ++i) run();
  if (wait) cudaDeviceSynchronize();
  auto b = std::chrono::high_resolution_clock::now();
  return std::chrono::duration<double, std::micro>(b - a).count() / reps;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int rows = 32768;
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * rows * 3072);
  cudaMalloc(&out, sizeof(float) * rows * 3072);
  cudaMemset(in, 0x3c, sizeof(float) * rows * 3072);
  for (int k = 1; k <= 2; ++k) {
    printf("--- Kernel %d: %s ---\n", k, k == 1 ? "thread per row" : "warp per row");
    for (int cols : {768, 1600, 3072}) {
      auto run = [&] {
        if (k == 1)
          l2_rows<1><<<rows / 256, 256>>>(in, out, rows, cols);
        else
          l2_rows<32><<<rows / 8, 256>>>(in, out, rows, cols);
      };
      double us = bench_us(run, 12, fixed);
      printf("(%d, %4d): avg %.2f us, effective %.1f GiB/s\n", rows, cols, us,
             8.0 * rows * cols / (1 << 30) / (us * 1e-6));
    }
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
