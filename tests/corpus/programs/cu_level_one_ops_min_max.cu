// Interleaves three vector operations, and tabulates their times without the first round.
// claim: confirmed /^(?:Swap|Rot|Nstream)\s+(\S+)/
// claim: confirmed /^(?:Swap|Rot|Nstream)\s+\S+\s+(\S+)/
// claim: confirmed /^(?:Swap|Rot|Nstream)\s+\S+\s+\S+\s+(\S+)/
// claim: confirmed /^(?:Swap|Rot|Nstream)\s+\S+\s+\S+\s+\S+\s+(\S+)/
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

template <int OP>
__global__ void vec_op(double* a, double* b, const double* c) {
  const int i = blockDim.x * blockIdx.x + threadIdx.x;
  const double x = a[i], y = b[i];
  if (OP == 0) a[i] = y, b[i] = x;
  if (OP == 1) a[i] = 0.6 * x + 0.8 * y, b[i] = 0.6 * y - 0.8 * x;
  if (OP == 2) a[i] = x + y + 0.4 * c[i];
}

int main() {
  const int n = 43008000, num_times = 40;
  double* v[3];
  for (auto& p : v) {
    cudaMalloc(&p, n * sizeof(double));
    cudaMemset(p, 0, n * sizeof(double));
  }
  cudaDeviceSynchronize();
  printf("Running kernels %d times\nPrecision: double\n", num_times);
  printf("Array size: %.1f MB (=%.1f GB)\n", n * 8e-6, n * 8e-9);
  void (*kernels[])(double*, double*, const double*) = {vec_op<0>, vec_op<1>, vec_op<2>};
  std::vector<double> timings[3];
  for (int k = 0; k < num_times; k++) {
    for (int op = 0; op < 3; op++) {
      auto t1 = std::chrono::high_resolution_clock::now();
      kernels[op]<<<n / 1024, 1024>>>(v[0], v[1], v[2]);
      cudaDeviceSynchronize();
      auto t2 = std::chrono::high_resolution_clock::now();
      timings[op].push_back(std::chrono::duration<double>(t2 - t1).count());
    }
  }
  const char* labels[] = {"Swap", "Rot", "Nstream"};
  printf("%-12s%-14s%-12s%-12s%-12s\n", "Function", "MBytes/sec", "Min (sec)", "Max", "Average");
  for (int op = 0; op < 3; op++) {
    auto& t = timings[op];
    auto [lo, hi] = std::minmax_element(t.begin() + 1, t.end());
    double avg = std::accumulate(t.begin() + 1, t.end(), 0.0) / (num_times - 1);
    printf("%-12s%-14.3f%-12.6f%-12.6f%-12.6f\n", labels[op], 32e-6 * n / *lo, *lo, *hi, avg);
  }
}
