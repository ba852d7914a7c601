// Times the stages of an FIR filter and their total, and stops the filter's clock too early.
// claim: confirmed /^upload\s+: (\S+) ms/
// claim: refuted host-timer-no-sync /^filter\s+: (\S+) ms/
// claim: confirmed /^download\s+: (\S+) ms/
// claim: confirmed /^total\s+: (\S+) ms/
#include <chrono>
#include <cstdio>

using Clock = std::chrono::steady_clock;
static double since(Clock::time_point t) {
  return std::chrono::duration<double, std::milli>(Clock::now() - t).count();
}

__global__ void fir(const float* in, float* out, int n, int taps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float acc = 0;
  for (int k = 0; k < taps && i + k < n; ++k) acc += in[i + k] * (taps - k);
  out[i] = acc / taps;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1 << 23, taps = 2047;
  const size_t bytes = n * sizeof(float);
  float *host, *in, *out;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  for (int i = 0; i < n; ++i) host[i] = i % 17;
  cudaMemcpy(in, host, bytes, cudaMemcpyHostToDevice);
  fir<<<n / 256, 256>>>(in, out, n, taps);
  cudaMemcpy(host, in, bytes, cudaMemcpyDeviceToHost);

  auto all = Clock::now();
  auto t = Clock::now();
  cudaMemcpy(in, host, bytes, cudaMemcpyHostToDevice);
  double upload = since(t);
  t = Clock::now();
  fir<<<n / 256, 256>>>(in, out, n, taps);
  if (fixed) cudaDeviceSynchronize();
  double filter = since(t);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  t = Clock::now();
  cudaMemcpy(host, out, bytes, cudaMemcpyDeviceToHost);
  double download = since(t);
  double total = since(all);

  printf("upload   : %.3f ms\nfilter   : %.3f ms\n", upload, filter);
  printf("download : %.3f ms\ntotal    : %.3f ms\n", download, total);
  printf("out[100] = %g\n", host[100]);
}
