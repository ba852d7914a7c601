// Sorts keys under a scoped timer whose destructor waits and prints whole milliseconds.
// claim: confirmed /^\[timer\] bitonic sort: (\S+)ms/
#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

struct ScopedTimer {
  const char* what;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  ~ScopedTimer() {
    cudaDeviceSynchronize();
    auto ms = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - start);
    std::clog << "[timer] " << what << ": " << ms.count() << "ms\n";
  }
};

__global__ void exchange(unsigned* keys, unsigned j, unsigned k) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ j;
  if (other < i) return;
  unsigned a = keys[i], b = keys[other];
  if ((a > b) == ((i & k) == 0)) keys[i] = b, keys[other] = a;
}

int main() {
  const unsigned n = 1 << 24;
  std::vector<unsigned> host(n);
  for (unsigned i = 0; i < n; ++i) host[i] = i * 2246822519u;
  unsigned* keys;
  cudaMalloc(&keys, n * sizeof(unsigned));
  cudaMemcpy(keys, host.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice);
  exchange<<<n / 256, 256>>>(keys, 1, 2);
  cudaDeviceSynchronize();
  {
    ScopedTimer timer{"bitonic sort"};
    for (unsigned k = 2; k <= n; k *= 2)
      for (unsigned j = k / 2; j > 0; j /= 2) exchange<<<n / 256, 256>>>(keys, j, k);
  }
  cudaMemcpy(host.data(), keys, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
  std::cout << (std::is_sorted(host.begin(), host.end()) ? "PASSED" : "FAILED") << "\n";
}
