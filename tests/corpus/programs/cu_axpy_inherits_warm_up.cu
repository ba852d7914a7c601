// Times five axpys, and starts the clock while fifty untimed ones are still running.
// claim: refuted host-timer-inherits-work /^axpy\s+avg (\S+) us/
// claim: refuted host-timer-inherits-work /(\S+) GB\/s$/
#include <chrono>
#include <cstdio>

class Stopwatch {
 public:
  void reset() { origin_ = std::chrono::steady_clock::now(); }
  double micros() const {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - origin_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point origin_;
};

__global__ void axpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 80000000, blocks = (n + 255) / 256;
  float *x, *y;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  cudaMemset(y, 0, n * sizeof(float));
  for (int i = 0; i < 50; ++i) axpy<<<blocks, 256>>>(n, 2.f, x, y);
  if (fixed) cudaDeviceSynchronize();

  Stopwatch watch;
  watch.reset();
  for (int i = 0; i < 5; ++i) axpy<<<blocks, 256>>>(n, 2.f, x, y);
  cudaDeviceSynchronize();
  const double us = watch.micros() / 5;
  printf("axpy  avg %.2f us  %.1f GB/s\n", us, 12.0 * n / us / 1e3);
}
