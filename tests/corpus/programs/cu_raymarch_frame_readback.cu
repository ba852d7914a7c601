// Ray-marches a frame, and charges the unfinished render to the copy that follows it.
// claim: confirmed /^Render: (\S+) ms/
// claim: refuted host-timer-inherits-work /^Copy to host: (\S+) ms/
// claim: refuted host-timer-inherits-work /^Copy to host: .* at (\S+) MB\/s/
#include <chrono>
#include <iomanip>
#include <iostream>

__global__ void render(unsigned char* frame, int width, int height) {
  int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y;
  if (px >= width || py >= height) return;
  float dx = (px - width * 0.5f) / height, dy = (py - height * 0.5f) / height, glow = 0, t = 0;
  for (int step = 0; step < 900; ++step) {
    float x = dx * t, y = dy * t;
    float d = fabsf(sinf(x) * cosf(y) + sinf(y) * cosf(t) + sinf(t) * cosf(x));
    glow += expf(-8 * d);
    t += 0.01f + 0.02f * d;
  }
  frame[py * width + px] = fminf(glow, 255);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int width = 2560, height = 1440, bytes = width * height;
  unsigned char *frame, *pixels;
  cudaMalloc(&frame, bytes);
  cudaMallocHost(&pixels, bytes);
  cudaEvent_t before, after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  dim3 tiles(width / 16, height / 16), tile(16, 16);
  render<<<tiles, tile>>>(frame, width, height);
  cudaMemcpy(pixels, frame, bytes, cudaMemcpyDeviceToHost);

  cudaEventRecord(before);
  render<<<tiles, tile>>>(frame, width, height);
  cudaEventRecord(after);
  if (fixed) cudaEventSynchronize(after);

  auto start = std::chrono::system_clock::now();
  cudaMemcpy(pixels, frame, bytes, cudaMemcpyDeviceToHost);
  std::chrono::duration<double> copy = std::chrono::system_clock::now() - start;

  float renderMs;
  cudaEventSynchronize(after);
  cudaEventElapsedTime(&renderMs, before, after);
  std::cout << "Rendering a " << width << "x" << height << " image in 16x16 tiles\n"
            << std::fixed << std::setprecision(3) << "Render: " << renderMs << " ms\n"
            << "Copy to host: " << copy.count() * 1000 << " ms at " << std::setprecision(0)
            << bytes / copy.count() / 1e6 << " MB/s\n";
}
