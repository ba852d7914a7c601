// Times a kernel whose name holds the word "dispatch", and does not wait for it.
// claim: refuted host-timer-no-sync /^moe_dispatch_tokens: (\S+) ms/
#include <chrono>
#include <iomanip>
#include <iostream>

__global__ void moe_dispatch_tokens(const float* tokens, float* slots, int hidden, int experts) {
  size_t token = blockIdx.x;
  size_t slot = token % experts * (gridDim.x / experts) + token / experts;
  for (int j = threadIdx.x; j < hidden; j += blockDim.x)
    slots[slot * hidden + j] = tokens[token * hidden + j];
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int count = 32768, hidden = 4096, experts = 64, reps = 25;
  const size_t bytes = sizeof(float) * count * hidden;
  float *tokens, *slots;
  cudaMalloc(&tokens, bytes);
  cudaMalloc(&slots, bytes);
  cudaMemset(tokens, 0, bytes);
  moe_dispatch_tokens<<<count, 256>>>(tokens, slots, hidden, experts);
  cudaDeviceSynchronize();

  auto tic = std::chrono::steady_clock::now();
  for (int r = 0; r < reps; ++r)
    moe_dispatch_tokens<<<count, 256>>>(tokens, slots, hidden, experts);
  if (fixed) cudaDeviceSynchronize();
  auto toc = std::chrono::steady_clock::now();

  std::cout << "tokens=" << count << " hidden=" << hidden << " experts=" << experts << '\n';
  std::cout << "moe_dispatch_tokens: " << std::fixed << std::setprecision(4)
            << std::chrono::duration<double, std::milli>(toc - tic).count() / reps << " ms\n";
  return cudaDeviceSynchronize() != cudaSuccess;
}
