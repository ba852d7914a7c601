// Counts primes, and prints one total for the whole run with its set-up.
// claim: confirmed /^Total wall time, including set-up: (\S+) s/
#include <chrono>
#include <cstdio>

__global__ void count_primes(unsigned limit, unsigned* count) {
  unsigned v = 3 + 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (v >= limit) return;
  for (unsigned d = 3; d * d <= v; d += 2)
    if (v % d == 0) return;
  atomicAdd(count, 1u);
}

int main() {
  const auto program_start = std::chrono::steady_clock::now();
  const unsigned limit = 20000000;
  unsigned *count, primes = 1;
  cudaMalloc(&count, sizeof primes);
  cudaMemcpy(count, &primes, sizeof primes, cudaMemcpyHostToDevice);
  count_primes<<<limit / 512 + 1, 256>>>(limit, count);
  cudaMemcpy(&primes, count, sizeof primes, cudaMemcpyDeviceToHost);
  cudaFree(count);
  printf("%u primes below %u\n", primes, limit);
  const std::chrono::duration<double> all = std::chrono::steady_clock::now() - program_start;
  printf("Total wall time, including set-up: %.3f s\n", all.count());
}
