// Compares two transposes, and starts each clock while the warm-up launches are still running.
// claim: refuted host-timer-inherits-work /^\w+\s+->\s+(\S+) ms/
// claim: refuted host-timer-inherits-work /effective (\S+) GiB\/s/
#include <chrono>
#include <cstdio>

constexpr int ROWS = 12000, COLS = 9600;

__global__ void naive(const float* in, float* out) {
  int x = blockIdx.x * 32 + threadIdx.x;
  for (int j = threadIdx.y; j < 32; j += 8) {
    int y = blockIdx.y * 32 + j;
    out[x * ROWS + y] = in[y * COLS + x];
  }
}

__global__ void tiled(const float* in, float* out) {
  __shared__ float tile[32][33];
  int x0 = blockIdx.x * 32, y0 = blockIdx.y * 32, t = threadIdx.x;
  for (int j = threadIdx.y; j < 32; j += 8) tile[j][t] = in[(y0 + j) * COLS + x0 + t];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += 8) out[(x0 + j) * ROWS + y0 + t] = tile[t][j];
}

template <class F>
void bench(const char* name, F run, bool fixed) {
  const int warmups = 25, runs = 10;
  for (int i = 0; i < warmups; i++) run();
  if (fixed) cudaDeviceSynchronize();
  auto tic = std::chrono::high_resolution_clock::now();
  for (int i = 0; i < runs; i++) run();
  cudaDeviceSynchronize();
  auto toc = std::chrono::high_resolution_clock::now();
  double s = std::chrono::duration<double>(toc - tic).count() / runs;
  printf("%-6s -> %7.4f ms, effective %.1f GiB/s\n", name, s * 1e3,
         8.0 * ROWS * COLS / s / (1 << 30));
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * ROWS * COLS);
  cudaMalloc(&out, sizeof(float) * ROWS * COLS);
  cudaMemset(in, 1, sizeof(float) * ROWS * COLS);
  const dim3 grid(COLS / 32, ROWS / 32), block(32, 8);
  printf("Transposing %d x %d floats\n", ROWS, COLS);
  bench("naive", [&] { naive<<<grid, block>>>(in, out); }, fixed);
  bench("tiled", [&] { tiled<<<grid, block>>>(in, out); }, fixed);
}
