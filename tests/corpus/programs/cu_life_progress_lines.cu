// Plays the Game of Life, and logs the rate of each hundred generations to stderr.
// claim: confirmed /^generation \d+\/500: (\S+) it\/s/
#include <chrono>
#include <iostream>
#include <utility>

constexpr int kSide = 4096;

__global__ void generation(const char* now, char* next) {
  int x = blockIdx.x * 256 + threadIdx.x, y = blockIdx.y, around = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx || dy) around += now[((y + dy) & (kSide - 1)) * kSide + ((x + dx) & (kSide - 1))];
  next[y * kSide + x] = around == 3 || (around == 2 && now[y * kSide + x]);
}

int main() {
  char *now, *next;
  cudaMalloc(&now, kSide * kSide);
  cudaMalloc(&next, kSide * kSide);
  cudaMemset(now, 0, kSide * kSide);
  cudaMemset(now + kSide * kSide / 2, 1, 1000);
  const dim3 grid(kSide / 256, kSide);
  generation<<<grid, 256>>>(now, next);
  cudaDeviceSynchronize();

  auto last = std::chrono::steady_clock::now();
  for (int g = 1; g <= 500; ++g) {
    generation<<<grid, 256>>>(now, next);
    std::swap(now, next);
    if (g % 100 != 0) continue;
    cudaDeviceSynchronize();
    const auto t = std::chrono::steady_clock::now();
    std::cerr << "generation " << g
              << "/500: " << 100 / std::chrono::duration<double>(t - last).count() << " it/s\n";
    last = t;
  }
}
