// Times three activations through one helper, and the lambda for GELU forgets to wait.
// claim: refuted host-timer-no-sync /^gelu\s+took (\S+) us/
// claim: confirmed /^\w+\s+took (\S+) us/
#include <chrono>
#include <cstdio>

__global__ void relu(float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = fmaxf(x[i], 0.f);
}
__global__ void gelu(float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] *= 0.5f * (1.f + erff(x[i] * 0.70710678f));
}
__global__ void sigmoid(float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = 1.f / (1.f + expf(-x[i]));
}

template <class F>
void measure(const char* name, F body) {
  body();
  cudaDeviceSynchronize();
  const auto a = std::chrono::steady_clock::now();
  body();
  const auto b = std::chrono::steady_clock::now();
  std::printf("%-8s took %.1f us\n", name,
              std::chrono::duration<double, std::micro>(b - a).count());
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t n = 1 << 28;
  float* x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  measure("relu", [&] {
    relu<<<n / 512, 512>>>(x);
    cudaDeviceSynchronize();
  });
  measure("gelu", [&] {
    gelu<<<n / 512, 512>>>(x);
    if (fixed) cudaDeviceSynchronize();
  });
  measure("sigmoid", [&] {
    sigmoid<<<n / 512, 512>>>(x);
    cudaDeviceSynchronize();
  });
  return cudaFree(x) != cudaSuccess;
}
