// Times a clear and a tiled matmul through a macro that prints the statement and many digits.
// claim: confirmed /^(?:clear|multiply)\(.*\) \.\.\. (\S+) s$/
#include <chrono>
#include <cstdio>

#define TIMED(statement)                                                      \
  do {                                                                        \
    statement;                                                                \
    cudaDeviceSynchronize();                                                  \
    auto t_ = std::chrono::steady_clock::now();                               \
    statement;                                                                \
    cudaDeviceSynchronize();                                                  \
    std::chrono::duration<double> d_ = std::chrono::steady_clock::now() - t_; \
    printf("%s ... %.9f s\n", #statement, d_.count());                        \
  } while (0)

__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float sa[16][16], sb[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
  float sum = 0;
  for (int base = 0; base < n; base += 16) {
    sa[ty][tx] = a[row * n + base + tx];
    sb[ty][tx] = b[(base + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += sa[ty][k] * sb[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

static void clear(float* m, int n) { cudaMemset(m, 0, 3 * sizeof(float) * n * n); }
static void multiply(float* m, int n) {
  tiled<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(m, m + n * n, m + 2 * n * n, n);
}

int main() {
  float* m;
  cudaMalloc(&m, 3 * sizeof(float) * 6144 * 6144);
  TIMED(clear(m, 6144));
  TIMED(multiply(m, 512));
  TIMED(multiply(m, 2048));
  TIMED(multiply(m, 6144));
}
