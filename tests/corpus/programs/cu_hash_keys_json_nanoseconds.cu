// Hashes keys, and prints a line of JSON whose names carry the units.
// claim: confirmed /"elapsed_ns": (\d+)/
// claim: confirmed /"keys_per_second": ([-\d.e+]+)/
#include <chrono>
#include <cstdint>
#include <cstdio>

__global__ void mix(uint64_t* out, uint64_t seed) {
  uint64_t i = blockIdx.x * blockDim.x + threadIdx.x, z = i + seed;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ z >> 27) * 0x94d049bb133111ebull;
  out[i] = z ^ z >> 31;
}

int main() {
  const int keys = 1 << 27;
  uint64_t *out, last;
  cudaMalloc(&out, keys * sizeof(uint64_t));
  mix<<<keys / 512, 512>>>(out, 1);
  cudaDeviceSynchronize();

  const auto t = std::chrono::steady_clock::now();
  mix<<<keys / 512, 512>>>(out, 42);
  cudaStreamSynchronize(0);
  const long ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - t).count();
  cudaMemcpy(&last, out + keys - 1, sizeof last, cudaMemcpyDeviceToHost);
  printf("{\"keys\": %d, \"elapsed_ns\": %ld, \"keys_per_second\": %.6e, \"check\": \"%016lx\"}\n",
         keys, ns, keys * 1e9 / ns, last);
}
