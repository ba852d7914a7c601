// Searches all seven-letter words for the one with a given FNV hash, and prints a status screen.
// claim: confirmed /^Speed\.#1\.+: +(\S+) MH\/s/
// claim: confirmed /MH\/s \((\S+)ms\)/
// claim: confirmed /^Time\.Spent\.+: (\S+) secs/
#include <chrono>
#include <cstdio>

typedef unsigned long long u64;

__host__ __device__ u64 digest(u64 index) {
  u64 h = 14695981039346656037ull;
  for (int i = 0; i < 7; i++, index /= 26) h = (h ^ ('a' + index % 26)) * 1099511628211ull;
  return h;
}

__global__ void search(u64 base, u64 count, u64 target, u64* hit) {
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    if (digest(base + i) == target) *hit = base + i;
}

int main() {
  const u64 batch = 308915776, keyspace = batch * 26, target = digest(6543210987ull);
  u64 *d_hit, hit = 0, done = 0;
  cudaMalloc(&d_hit, sizeof hit);
  cudaMemset(d_hit, 0, sizeof hit);
  search<<<8192, 256>>>(0, 1 << 20, target, d_hit);
  cudaDeviceSynchronize();

  int batches = 0;
  auto started = std::chrono::steady_clock::now();
  for (; !hit && done < keyspace; done += batch, batches++) {
    search<<<8192, 256>>>(done, batch, target, d_hit);
    cudaMemcpy(&hit, d_hit, sizeof hit, cudaMemcpyDeviceToHost);
  }
  double secs = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();

  char word[8] = {};
  for (u64 i = 0, rest = hit; i < 7; i++, rest /= 26) word[i] = 'a' + rest % 26;
  printf("%016llx:%s\n\nStatus...........: %s\n", target, word, hit ? "Found" : "Exhausted");
  printf("Time.Spent.......: %.2f secs\n", secs);
  printf("Speed.#1.........: %9.1f MH/s (%.2fms) @ Blocks:8192 Thr:256\n", done / secs / 1e6,
         secs * 1e3 / batches);
  printf("Progress.........: %llu/%llu (%.2f%%)\n", done, keyspace, 100.0 * done / keyspace);
}
