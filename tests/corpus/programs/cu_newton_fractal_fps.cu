// Zooms into a Newton fractal, and reports the frame rate of every thirty frames.
// claim: confirmed /^frames \d+-\d+: (\S+) fps/
// claim: confirmed /fps \((\S+) ms\/frame\)/
#include <chrono>
#include <cstdio>

__global__ void shade(unsigned char* screen, int w, int h, float zoom) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  if (px >= w || py >= h) return;
  float x = (px - w / 2 + 0.5f) * zoom / h, y = (py - h / 2 + 0.5f) * zoom / h;
  for (int i = 0; i < 120; i++) {
    float r2 = x * x + y * y, k = 1 / (3 * r2 * r2 + 1e-20f);
    float nx = 2 * x / 3 + (x * x - y * y) * k;
    y = 2 * y / 3 - 2 * x * y * k;
    x = nx;
  }
  screen[py * w + px] = x > 0 ? 80 : y > 0 ? 160 : 240;
}

int main() {
  using clock = std::chrono::steady_clock;
  const int w = 3440, h = 1440, window = 30;
  unsigned char *d_screen, *screen;
  cudaMalloc(&d_screen, w * h);
  cudaMallocHost(&screen, w * h);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  float zoom = 3;
  auto drawFrame = [&] {
    shade<<<dim3(w / 16, h / 16), dim3(16, 16), 0, stream>>>(d_screen, w, h, zoom *= 0.99f);
    cudaMemcpyAsync(screen, d_screen, w * h, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
  };
  drawFrame();
  printf("headless %dx%d, vsync off\n", w, h);

  auto last = clock::now();
  for (int frame = 1; frame <= 4 * window; frame++) {
    drawFrame();
    if (frame % window == 0) {
      auto now = clock::now();
      float dt = std::chrono::duration<float>(now - last).count();
      last = now;
      printf("frames %d-%d: %.0f fps (%.2f ms/frame), zoom %.3f\n", frame - window + 1, frame,
             window / dt, 1000 * dt / window, zoom);
    }
  }
}
