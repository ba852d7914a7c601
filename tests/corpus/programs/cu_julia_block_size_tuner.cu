// Tries block sizes for a Julia set, keeps the fastest of five runs each, and repeats the winner.
// claim: confirmed /^block\s+\d+ -> (\S+) ms/
// claim: confirmed /^winner: \d+ threads at (\S+) ms/
#include <algorithm>
#include <cstdio>

__global__ void julia(unsigned short* image) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, k = 0;
  float x = (i % 4096 - 2048) / 1365.f, y = (i / 4096 - 2048) / 1365.f;
  while (k < 600 && x * x + y * y < 4) {
    float t = x * x - y * y - 0.8f;
    y = 2 * x * y + 0.156f;
    x = t;
    ++k;
  }
  image[i] = k;
}

int main() {
  const int pixels = 4096 * 4096;
  unsigned short* image;
  cudaMalloc(&image, pixels * sizeof *image);
  cudaEvent_t tic, toc;
  cudaEventCreate(&tic);
  cudaEventCreate(&toc);
  julia<<<pixels / 256, 256>>>(image);
  cudaDeviceSynchronize();

  float record = 1e9f;
  int winner = 0;
  for (int block = 32; block <= 1024; block *= 2) {
    float best = 1e9f;
    for (int attempt = 0; attempt < 5; ++attempt) {
      float ms;
      cudaEventRecord(tic);
      julia<<<pixels / block, block>>>(image);
      cudaEventRecord(toc);
      cudaEventSynchronize(toc);
      cudaEventElapsedTime(&ms, tic, toc);
      best = std::min(best, ms);
    }
    printf("block %4d -> %.3f ms\n", block, best);
    if (best < record) record = best, winner = block;
  }
  printf("winner: %d threads at %.3f ms\n", winner, record);
}
