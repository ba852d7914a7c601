// Counts primes by trial division, and prints only the time of the whole program.
// claim: confirmed /^Total program run time: (\S+) sec/
#include <chrono>
#include <iostream>

using namespace std;

__global__ void countPrimes(unsigned limit, unsigned* count) {
  unsigned n = 3 + 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (n >= limit) return;
  for (unsigned d = 3; d * d <= n; d += 2)
    if (n % d == 0) return;
  atomicAdd(count, 1u);
}

int main() {
  auto programStart = chrono::high_resolution_clock::now();
  const unsigned limit = 100000000;
  unsigned count = 1;  // The prime 2.
  unsigned* devCount;
  cudaMalloc(&devCount, sizeof(unsigned));
  cudaMemcpy(devCount, &count, sizeof(unsigned), cudaMemcpyHostToDevice);
  cout << "Looking for primes below " << limit << "..." << endl;
  countPrimes<<<limit / 2 / 128 + 1, 128>>>(limit, devCount);
  cudaMemcpy(&count, devCount, sizeof(unsigned), cudaMemcpyDeviceToHost);
  cudaFree(devCount);
  cout << "Found " << count << (count == 5761455 ? " (correct)" : " (WRONG)") << endl;

  auto programEnd = chrono::high_resolution_clock::now();
  auto ms = chrono::duration_cast<chrono::milliseconds>(programEnd - programStart).count();
  cout << "Total program run time: " << ms / 1000.0 << " sec" << endl;
  return 0;
}
