// Prints how long a batch of kernels takes to enqueue, labelled so, and how long to finish.
// claim: confirmed /^enqueue time: (\S+) us/
// claim: confirmed /^until finished: (\S+) us/
#include <chrono>
#include <iostream>

__global__ void decay(float* weights, float factor) {
  weights[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

int main() {
  using namespace std::chrono;
  const int n = 1 << 26, batch = 64;
  float* weights;
  cudaMalloc(&weights, n * sizeof(float));
  cudaMemset(weights, 0, n * sizeof(float));
  decay<<<n / 256, 256>>>(weights, 0.999f);
  cudaDeviceSynchronize();

  const auto start = steady_clock::now();
  for (int i = 0; i < batch; ++i) decay<<<n / 256, 256>>>(weights, 0.999f);
  const auto queued = steady_clock::now();
  cudaDeviceSynchronize();
  const auto done = steady_clock::now();
  std::cout << batch << " kernels\n";
  std::cout << "enqueue time: " << duration_cast<microseconds>(queued - start).count() << " us\n";
  std::cout << "until finished: " << duration_cast<microseconds>(done - start).count() << " us\n";
}
