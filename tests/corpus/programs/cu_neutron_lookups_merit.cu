// Looks up cross sections at random energies, and reports the lookup rate with commas.
// claim: confirmed /^Runtime:\s+(\S+) seconds/
// claim: confirmed /^Lookups\/s:\s+(\S+)/
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

__global__ void lookup(const float2* table, int nuclides, int points, int n, unsigned* checksum) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float energy = (i * 2654435761u >> 8) / 16777216.0f, macro = 0;
  for (int k = 0; k < nuclides; k++) {
    const float2* grid = table + k * points;
    int lo = 0, hi = points - 1;
    while (hi - lo > 1) {
      int mid = (lo + hi) / 2;
      (grid[mid].x > energy ? hi : lo) = mid;
    }
    macro += 0.5f * (grid[lo].y + grid[hi].y);
  }
  if (int(macro) % 97 == 0) atomicAdd(checksum, 1u);
}

std::string commas(long long value) {
  std::string s = std::to_string(value);
  for (int at = int(s.size()) - 3; at > 0; at -= 3) s.insert(at, ",");
  return s;
}

void banner(const char* title) {
  const std::string rule(60, '=');
  printf("%s\n%36s\n%s\n", rule.c_str(), title, rule.c_str());
}

int main() {
  const int nuclides = 34, points = 11303, lookups = 17000000;
  std::vector<float2> table(nuclides * points);
  for (int i = 0; i < nuclides * points; i++)
    table[i] = make_float2(float(i % points) / (points - 1), i * 31 % 173);
  banner("INPUT SUMMARY");
  printf("Nuclides:    %d\nGridpoints:  %s\n", nuclides, commas(points).c_str());
  float2* d_table;
  unsigned *d_checksum, checksum;
  cudaMalloc(&d_table, table.size() * sizeof(float2));
  cudaMalloc(&d_checksum, sizeof checksum);
  cudaMemcpy(d_table, table.data(), table.size() * sizeof(float2), cudaMemcpyHostToDevice);
  lookup<<<1, 256>>>(d_table, nuclides, points, 256, d_checksum);
  cudaMemset(d_checksum, 0, sizeof checksum);
  cudaDeviceSynchronize();

  auto start = std::chrono::steady_clock::now();
  lookup<<<(lookups + 255) / 256, 256>>>(d_table, nuclides, points, lookups, d_checksum);
  cudaMemcpy(&checksum, d_checksum, sizeof checksum, cudaMemcpyDeviceToHost);
  std::chrono::duration<double> runtime = std::chrono::steady_clock::now() - start;

  banner("RESULTS");
  printf("Runtime:     %.3lf seconds\n", runtime.count());
  printf("Lookups:     %s\n", commas(lookups).c_str());
  printf("Lookups/s:   %s\n", commas(lookups / runtime.count()).c_str());
  printf("Verification checksum: %u\n", checksum);
}
