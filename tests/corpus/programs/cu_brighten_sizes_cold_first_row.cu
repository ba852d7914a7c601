// Tabulates an image kernel by size with no warm-up, so the first row includes loading it.
// claim: doubtful cold-start /^\| 1024 \| (\S+) \|/
// claim: confirmed /^\| \d+ \| (\S+) \|/
#include <chrono>
#include <cstdio>

__global__ void brighten(uchar4* image, float gamma) {
  uchar4& p = image[blockIdx.x * blockDim.x + threadIdx.x];
  p.x = 255.f * __powf(p.x / 255.f, gamma);
  p.y = 255.f * __powf(p.y / 255.f, gamma);
  p.z = 255.f * __powf(p.z / 255.f, gamma);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t bytes = sizeof(uchar4) * 16384 * 16384;
  uchar4* image;
  cudaMalloc(&image, bytes);
  cudaMemset(image, 100, bytes);
  if (fixed) brighten<<<4096, 256>>>(image, 0.9f);
  cudaDeviceSynchronize();

  printf("| Side | Time (us) |\n|---|---|\n");
  for (int side = 1024; side <= 16384; side *= 2) {
    auto t0 = std::chrono::steady_clock::now();
    brighten<<<side * side / 256, 256>>>(image, 0.9f);
    cudaDeviceSynchronize();
    auto t1 = std::chrono::steady_clock::now();
    printf("| %d | %.1f |\n", side, std::chrono::duration<double, std::micro>(t1 - t0).count());
  }
}
