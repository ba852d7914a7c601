// Encodes points with a codebook under scoped timers, one of which ends with its kernel running.
// claim: refuted host-timer-no-sync /^\[timer\] encode took (\S+)us/
// claim: confirmed /^\[timer\] (?:upload|download) took (\S+)us/
#include <chrono>
#include <iostream>
#include <string>

class ScopedTimer {
 public:
  explicit ScopedTimer(std::string name) : name_(std::move(name)), start_(Clock::now()) {}
  ~ScopedTimer() {
    auto us = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start_);
    std::cerr << "[timer] " + name_ + " took " + std::to_string(us.count()) + "us\n";
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::string name_;
  Clock::time_point start_;
};

// The first k points serve as the codebook.
__global__ void Encode(const float4* points, int n, int k, int* codes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 p = points[i];
  float best = 1e30f;
  int code = 0;
  for (int c = 0; c < k; ++c) {
    float x = p.x - points[c].x, y = p.y - points[c].y, z = p.z - points[c].z;
    float d = x * x + y * y + z * z;
    if (d < best) best = d, code = c;
  }
  codes[i] = code;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 4898431, k = 2000;
  float4 *points, *d_points;
  int *codes, *d_codes;
  cudaMallocHost(&points, n * sizeof(float4));
  cudaMallocHost(&codes, n * sizeof(int));
  cudaMalloc(&d_points, n * sizeof(float4));
  cudaMalloc(&d_codes, n * sizeof(int));
  for (int i = 0; i < n; ++i) points[i] = make_float4(i % 101, i % 211, i % 307, 0);
  cudaMemcpy(d_points, points, k * sizeof(float4), cudaMemcpyHostToDevice);
  Encode<<<8, 256>>>(d_points, k, k, d_codes);
  cudaMemcpy(codes, d_codes, k * sizeof(int), cudaMemcpyDeviceToHost);
  {
    ScopedTimer t("upload");
    cudaMemcpy(d_points, points, n * sizeof(float4), cudaMemcpyHostToDevice);
  }
  {
    ScopedTimer t("encode");
    Encode<<<(n + 255) / 256, 256>>>(d_points, n, k, d_codes);
    if (fixed) cudaDeviceSynchronize();
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  {
    ScopedTimer t("download");
    cudaMemcpy(codes, d_codes, n * sizeof(int), cudaMemcpyDeviceToHost);
  }
  std::cout << n << " points, " << k << " codes, last code " << codes[n - 1] << "\n";
}
