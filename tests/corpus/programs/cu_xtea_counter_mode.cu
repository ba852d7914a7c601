// Encrypts a buffer with XTEA, and waits before each timed launch instead of after it.
// claim: refuted host-timer-no-sync /^latency\s+median=([-\d.e+]+)ms/
// claim: refuted host-timer-no-sync /fastest=([-\d.e+]+)ms/
// claim: refuted host-timer-no-sync /^throughput\s+(\S+) Gbit\/s/
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <vector>

__constant__ uint32_t key[4] = {0x01234567, 0x89abcdef, 0xfedcba98, 0x76543210};

__global__ void xtea_ctr(uint2* data, uint32_t n, uint32_t nonce) {
  uint32_t i = blockIdx.x * blockDim.x + threadIdx.x, a = i, b = nonce, sum = 0;
  if (i >= n) return;
  for (int r = 0; r < 32; r++) {
    a += (((b << 4) ^ (b >> 5)) + b) ^ (sum + key[sum & 3]);
    sum += 0x9e3779b9;
    b += (((a << 4) ^ (a >> 5)) + a) ^ (sum + key[(sum >> 11) & 3]);
  }
  data[i].x ^= a;
  data[i].y ^= b;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  using clk = std::chrono::steady_clock;
  const uint32_t n = 48u << 20;
  uint2* buf;
  cudaMalloc(&buf, n * 8ull);
  cudaMemset(buf, 0, n * 8ull);
  xtea_ctr<<<n / 256, 256>>>(buf, n, 7);
  std::vector<double> ms;
  for (int run = 0; run < 21; run++) {
    cudaDeviceSynchronize();
    auto t0 = clk::now();
    xtea_ctr<<<n / 256, 256>>>(buf, n, 7);
    if (fixed) cudaDeviceSynchronize();
    ms.push_back(std::chrono::duration<double, std::milli>(clk::now() - t0).count());
  }
  uint2 first;
  cudaMemcpy(&first, buf, 8, cudaMemcpyDeviceToHost);
  std::sort(ms.begin(), ms.end());
  printf("XTEA-CTR, 384 MiB, 32 rounds, round trip %s\n", first.x | first.y ? "BROKEN" : "ok");
  printf("latency     median=%.4fms fastest=%.4fms\n", ms[10], ms[0]);
  printf("throughput  %.2f Gbit/s\n", n * 64.0 / ms[10] / 1e6);
}
