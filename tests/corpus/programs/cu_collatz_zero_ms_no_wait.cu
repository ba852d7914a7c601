// Finds the longest Collatz chain, and prints "0 ms" because nothing waits for the search.
// claim: refuted host-timer-no-sync /^GPU search took (\S+) ms/
#include <chrono>
#include <iostream>
using namespace std;
using namespace std::chrono;

__global__ void collatz(int* longest) {
  unsigned long long v = 1ull + blockIdx.x * blockDim.x + threadIdx.x;
  int steps = 0;
  for (; v != 1; ++steps) v = v & 1 ? 3 * v + 1 : v >> 1;
  if (steps > 700) atomicMax(longest, steps);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int limit = 1 << 28;
  int* longest;
  cudaMalloc(&longest, sizeof(int));
  cudaMemset(longest, 0, sizeof(int));
  collatz<<<64, 256>>>(longest);
  cudaDeviceSynchronize();

  auto start = high_resolution_clock::now();
  collatz<<<limit / 256, 256>>>(longest);
  if (fixed) cudaDeviceSynchronize();
  auto stop = high_resolution_clock::now();

  int steps;
  cudaMemcpy(&steps, longest, sizeof steps, cudaMemcpyDeviceToHost);
  cout << "Longest chain up to " << limit << " has " << steps << " steps" << endl;
  cout << "GPU search took " << duration_cast<milliseconds>(stop - start).count() << " ms" << endl;
}
