// Shades a terrain, and starts the clock while the kernel that generates it is still running.
// claim: refuted host-timer-inherits-work /^\[hillshade\] done in (\S+) msec/
// claim: refuted host-timer-inherits-work /\((\S+) Mcells\/sec\)/
#include <chrono>
#include <iomanip>
#include <iostream>

constexpr int kSide = 7201;

__global__ void MakeTerrain(float* z, int octaves) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= kSide || y >= kSide) return;
  float h = 0;
  for (int o = 1; o <= octaves; ++o) h += sinf(x * 0.001f * o + o) * cosf(y * 0.0013f * o) / o;
  z[y * kSide + x] = 300 * h;
}

__global__ void Hillshade(const float* z, unsigned char* out) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, c = y * kSide + x;
  if (x < 1 || y < 1 || x >= kSide - 1 || y >= kSide - 1) return;
  float dx = (z[c + 1] - z[c - 1]) / 60, dy = (z[c + kSide] - z[c - kSide]) / 60;
  out[c] = 255 * __saturatef((0.7f + 0.5f * dx - 0.5f * dy) * rsqrtf(1 + dx * dx + dy * dy));
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  float* z;
  unsigned char* shade;
  cudaMalloc(&z, sizeof(float) * kSide * kSide);
  cudaMalloc(&shade, kSide * kSide);
  const dim3 block(16, 16), grid(kSide / 16 + 1, kSide / 16 + 1);
  MakeTerrain<<<grid, block>>>(z, 1);
  Hillshade<<<grid, block>>>(z, shade);
  cudaDeviceSynchronize();
  std::cout << "[terrain] " << kSide << "x" << kSide << " cells at 30 m, 96 octaves" << std::endl;

  MakeTerrain<<<grid, block>>>(z, 96);
  if (fixed) cudaDeviceSynchronize();
  const auto tic = std::chrono::system_clock::now();
  Hillshade<<<grid, block>>>(z, shade);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> dt = std::chrono::system_clock::now() - tic;
  std::cout << std::fixed << std::setprecision(3) << "[hillshade] done in " << dt.count() * 1e3
            << " msec (" << std::setprecision(1) << 1e-6 * kSide * kSide / dt.count()
            << " Mcells/sec)\n";
}
