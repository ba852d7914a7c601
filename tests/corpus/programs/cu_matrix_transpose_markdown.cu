// Compares a naive and a tiled transpose in a Markdown table with a speed-up column.
// claim: confirmed /^\| (?:naive|tiled) +\| +(\S+) \|/
// claim: confirmed /^\| (?:naive|tiled) +\| +\S+ \| +(\S+) \|/
#include <cstdio>

constexpr int N = 8192;

__global__ void naive(const float* in, float* out) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  out[x * N + y] = in[y * N + x];
}

__global__ void tiled(const float* in, float* out) {
  __shared__ float tile[32][33];
  int tx = threadIdx.x, ty = threadIdx.y, bx = blockIdx.x * 32, by = blockIdx.y * 32;
  tile[ty][tx] = in[(by + ty) * N + bx + tx];
  __syncthreads();
  out[(bx + ty) * N + by + tx] = tile[tx][ty];
}

int main() {
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * N * N);
  cudaMalloc(&out, sizeof(float) * N * N);
  cudaMemset(in, 0, sizeof(float) * N * N);
  cudaEvent_t t0, t1;
  cudaEventCreate(&t0);
  cudaEventCreate(&t1);
  const struct {
    const char* name;
    void (*kernel)(const float*, float*);
  } variants[] = {{"naive", naive}, {"tiled", tiled}};
  const dim3 grid(N / 32, N / 32), block(32, 32);

  puts("| kernel | ms     | GB/s    | speed-up |\n|--------|-------:|--------:|---------:|");
  float baseline = 0;
  for (const auto& v : variants) {
    v.kernel<<<grid, block>>>(in, out);
    cudaDeviceSynchronize();
    cudaEventRecord(t0);
    for (int i = 0; i < 20; ++i) v.kernel<<<grid, block>>>(in, out);
    cudaEventRecord(t1);
    cudaEventSynchronize(t1);
    float ms;
    cudaEventElapsedTime(&ms, t0, t1);
    ms /= 20;
    if (baseline == 0) baseline = ms;
    printf("| %-6s | %6.3f | %7.1f | %7.2fx |\n", v.name, ms, 8e-6 * N * N / ms, baseline / ms);
  }
}

// claim: confirmed /^\| tiled .* (\S+)x \|/
