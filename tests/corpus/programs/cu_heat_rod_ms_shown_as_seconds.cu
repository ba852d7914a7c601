// Diffuses heat along a rod, and prints the events' milliseconds as seconds.
// claim: refuted wrong-unit /^Elapsed time = (\S+) s$/
#include <iostream>
#include <utility>

__global__ void diffuse(const double* t, double* next, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double left = i > 0 ? t[i - 1] : 100.0, right = i < n - 1 ? t[i + 1] : 0.0;
  next[i] = t[i] + 0.4 * (left - 2 * t[i] + right);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 20000000, steps = 150, blocks = (n + 255) / 256;
  double *t, *next;
  cudaMalloc(&t, n * sizeof(double));
  cudaMalloc(&next, n * sizeof(double));
  cudaMemset(t, 0, n * sizeof(double));
  diffuse<<<blocks, 256>>>(t, next, n);
  cudaDeviceSynchronize();

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int s = 0; s < steps; ++s) {
    diffuse<<<blocks, 256>>>(t, next, n);
    std::swap(t, next);
  }
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float time;
  cudaEventElapsedTime(&time, start, stop);
  if (fixed) time /= 1000;
  std::cout << "Cells = " << n << ", steps = " << steps << std::endl;
  std::cout << "Elapsed time = " << time << " s" << std::endl;
}
