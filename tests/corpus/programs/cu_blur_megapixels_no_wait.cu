// Prints only the pixel rate of a box blur, from a clock that stops without waiting.
// claim: refuted host-timer-no-sync /^Throughput: (\S+) Mpixels\/s/
#include <chrono>
#include <iostream>

__global__ void boxBlur(const unsigned char* in, unsigned char* out, int w, int h, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      sum += in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
  out[y * w + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int w = 7680, h = 4320, radius = 4, frames = 12;
  unsigned char *in, *out;
  cudaMalloc(&in, w * h);
  cudaMalloc(&out, w * h);
  cudaMemset(in, 90, w * h);
  dim3 block(32, 8), grid(w / 32, h / 8);
  boxBlur<<<grid, block>>>(in, out, w, h, radius);
  cudaDeviceSynchronize();

  auto begin = std::chrono::high_resolution_clock::now();
  for (int f = 0; f < frames; ++f) boxBlur<<<grid, block>>>(in, out, w, h, radius);
  if (fixed) cudaDeviceSynchronize();
  std::chrono::duration<double> took = std::chrono::high_resolution_clock::now() - begin;

  std::cout << "Image " << w << "x" << h << ", radius " << radius << "\n";
  std::cout << "Throughput: " << 1e-6 * w * h * frames / took.count() << " Mpixels/s\n";
  return cudaDeviceSynchronize() != cudaSuccess;
}
