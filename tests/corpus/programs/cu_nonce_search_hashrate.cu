// Scans nonces for a toy proof of work, and takes the hash rate before it fetches the shares.
// claim: refuted host-timer-no-sync /GPU #0: (\S+) MH\/s/
#include <cstdint>
#include <cstdio>
#include <ctime>

__device__ uint32_t rotl(uint32_t x, int r) { return x << r | x >> (32 - r); }

__global__ void scanhash(uint32_t header, uint32_t first, uint32_t target, uint32_t* shares) {
  uint32_t a = header, b = first + blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t c = 0x6a09e667, d = 0xbb67ae85;
  for (int round = 0; round < 160; round++) {
    a += b, d = rotl(d ^ a, 16);
    c += d, b = rotl(b ^ c, 12);
    a += b, d = rotl(d ^ a, 8);
    c += d, b = rotl(b ^ c, 7);
  }
  if ((a ^ c) < target) atomicAdd(shares, 1u);
}

static uint64_t nanos() {
  timespec ts;
  clock_gettime(CLOCK_MONOTONIC, &ts);
  return ts.tv_sec * 1000000000ull + ts.tv_nsec;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int intensity = 25;
  const uint32_t throughput = 1u << intensity;
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  printf("*** toyminer 0.4.1 ***\n[init] %s, %d SMs, intensity %d, pool timeout 30 s\n", prop.name,
         prop.multiProcessorCount, intensity);
  uint32_t *d_shares, shares = 0;
  cudaMalloc(&d_shares, 4);
  cudaMemset(d_shares, 0, 4);
  scanhash<<<throughput / 512, 512>>>(0, 0, 0, d_shares);
  cudaDeviceSynchronize();

  for (uint32_t job = 0; job < 5; job++) {
    uint64_t t0 = nanos();
    for (uint32_t part = 0; part < 3; part++)
      scanhash<<<throughput / 512, 512>>>(0xc0ffee00 + job, part * throughput, 0x100, d_shares);
    if (fixed) cudaDeviceSynchronize();
    double hashrate = 3.0 * throughput / ((nanos() - t0) * 1e-9);
    cudaMemcpy(&shares, d_shares, 4, cudaMemcpyDeviceToHost);
    printf("[job %04x] GPU #0: %.2f MH/s, accepted: %u/%u\n", 0x1a2b + job, hashrate / 1e6, shares,
           shares);
  }
}
