// Solves batches of tridiagonal systems in two precisions, and writes the times as CSV.
// claim: confirmed /^fp\d+,\d+,\d+,([-\d.e+]+),/
// claim: confirmed /^fp\d+,\d+,\d+,[^,]+,([-\d.e+]+)$/
#include <cstdio>
#include <initializer_list>

// The Thomas algorithm for the stencil (-1, 4, -1), with the systems interleaved.
template <typename T>
__global__ void thomas(T* d, T* c, int n, int batch) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= batch) return;
  T cp = 0, dp = 0;
  for (int i = 0; i < n; ++i) {
    const T m = 1 / (4 + cp);
    c[i * batch + s] = cp = -m;
    d[i * batch + s] = dp = (d[i * batch + s] + dp) * m;
  }
  for (int i = n - 2; i >= 0; --i) d[i * batch + s] = dp = d[i * batch + s] - c[i * batch + s] * dp;
}

template <typename T>
void run_case(int n, int batch) {
  const size_t bytes = sizeof(T) * n * batch;
  const int reps = 8, blocks = (batch + 63) / 64;
  T *d, *c;
  cudaMalloc(&d, bytes);
  cudaMalloc(&c, bytes);
  cudaEvent_t t0, t1;
  cudaEventCreate(&t0);
  cudaEventCreate(&t1);
  double sum = 0;
  for (int rep = -2; rep < reps; ++rep) {
    cudaMemset(d, 0x3f, bytes);
    cudaDeviceSynchronize();
    cudaEventRecord(t0);
    thomas<<<blocks, 64>>>(d, c, n, batch);
    cudaEventRecord(t1);
    cudaEventSynchronize(t1);
    float ms;
    cudaEventElapsedTime(&ms, t0, t1);
    if (rep >= 0) sum += ms;
  }
  printf("fp%zu,%d,%d,%.4f,%.3e\n", 8 * sizeof(T), n, batch, sum / reps, 1e3 * batch * reps / sum);
  cudaEventDestroy(t0);
  cudaEventDestroy(t1);
  cudaFree(d);
  cudaFree(c);
}

int main() {
  puts("precision,n,batch,time_ms,systems_per_s");
  for (int n : {97, 250, 641}) {
    run_case<float>(n, 150000);
    run_case<double>(n, 150000);
  }
}
