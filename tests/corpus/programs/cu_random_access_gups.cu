// Updates a large table at random places, and reports giga-updates per second.
// claim: confirmed /^Real time used = (\S+) seconds/
// claim: confirmed /^(\S+) Billion\(10\^9\) Updates/
#include <stdio.h>
#include <time.h>

typedef unsigned long long u64;

__global__ void update(u64* table, u64 mask, int each) {
  u64 r = (blockIdx.x * blockDim.x + threadIdx.x + 1) * 0x9e3779b97f4a7c15ull;
  for (int i = 0; i < each; i++) {
    r ^= r << 13;
    r ^= r >> 7;
    r ^= r << 17;
    atomicXor(&table[r & mask], r);
  }
}

static double RTSEC(void) {
  struct timespec ts;
  clock_gettime(CLOCK_REALTIME, &ts);
  return ts.tv_sec + 1e-9 * ts.tv_nsec;
}

int main(void) {
  const u64 words = 1ull << 26, updates = 4 * words;
  const int threads = 1 << 20;
  u64 *table, head[512];
  cudaMalloc(&table, words * 8);
  cudaMemset(table, 0, words * 8);
  printf("Main table size   = 2^26 = %llu words\n", words);
  printf("Number of updates = %llu\n", updates);
  printf("Time bound        = %.2f seconds\n", 60.0);
  update<<<threads / 256, 256>>>(table, words - 1, updates / threads);
  cudaDeviceSynchronize();

  double t = -RTSEC();
  update<<<threads / 256, 256>>>(table, words - 1, updates / threads);
  cudaDeviceSynchronize();
  t += RTSEC();
  printf("Real time used = %.6f seconds\n", t);
  printf("%.9f Billion(10^9) Updates    per second [GUP/s]\n", 1e-9 * updates / t);

  // The second pass undoes the first.
  cudaMemcpy(head, table, sizeof head, cudaMemcpyDeviceToHost);
  int errors = 0;
  for (u64 w : head) errors += w != 0;
  printf("Found %d errors in 512 locations (%s).\n", errors, errors ? "failed" : "passed");
  return 0;
}
