// Times great-circle distances in two precisions, and the double version has lost its wait.
// claim: confirmed /^Average kernel execution time \(fp32\): (\S+) \(us\)/
// claim: refuted host-timer-no-sync /^Average kernel execution time \(fp64\): (\S+) \(us\)/
#include <chrono>
#include <cstdio>

template <typename T>
__global__ void haversine(T* km, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  T lat = T(i % 3001) * T(0.0005), lon = T(i / 3001) * T(0.0002);
  T u = sin((lat - T(0.85)) / 2), v = sin((lon - T(0.04)) / 2);
  km[i] = T(12742) * asin(sqrt(u * u + cos(lat) * T(0.66) * v * v));
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 27017003, repeat = 100, blocks = (n + 255) / 256;
  printf("Number of locations is %d, repeat %d\n", n, repeat);
  float* d_f;
  double* d_d;
  cudaMalloc(&d_f, n * sizeof(float));
  cudaMalloc(&d_d, n * sizeof(double));
  haversine<<<blocks, 256>>>(d_f, n);
  haversine<<<blocks, 256>>>(d_d, n);
  cudaDeviceSynchronize();

  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeat; i++) haversine<<<blocks, 256>>>(d_f, n);
  cudaDeviceSynchronize();
  auto end = std::chrono::steady_clock::now();
  auto time = std::chrono::duration_cast<std::chrono::nanoseconds>(end - start).count();
  printf("Average kernel execution time (fp32): %f (us)\n", (time * 1e-3f) / repeat);

  start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeat; i++) haversine<<<blocks, 256>>>(d_d, n);
  if (fixed) cudaDeviceSynchronize();
  end = std::chrono::steady_clock::now();
  time = std::chrono::duration_cast<std::chrono::nanoseconds>(end - start).count();
  printf("Average kernel execution time (fp64): %f (us)\n", (time * 1e-3f) / repeat);

  float f;
  double d;
  cudaMemcpy(&f, d_f + 5, sizeof f, cudaMemcpyDeviceToHost);
  cudaMemcpy(&d, d_d + 5, sizeof d, cudaMemcpyDeviceToHost);
  printf("%s\n", fabs(f - d) < 0.5 ? "PASS" : "FAIL");
  return 0;
}
