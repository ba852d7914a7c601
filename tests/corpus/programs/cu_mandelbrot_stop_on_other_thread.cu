// Renders a Mandelbrot set, and a reporting thread stops the clock without waiting for it.
// claim: refuted host-timer-no-sync /^frame rendered in (\S+) ms/
#include <chrono>
#include <cstdio>
#include <future>
#include <thread>

__global__ void mandelbrot(int* image, int side, int limit) {
  int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y;
  float cr = 3.f * px / side - 2.f, ci = 3.f * py / side - 1.5f, x = 0, y = 0;
  int k = 0;
  for (; k < limit && x * x + y * y < 4.f; ++k) {
    float next = x * x - y * y + cr;
    y = 2 * x * y + ci;
    x = next;
  }
  image[py * side + px] = k;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  using clock = std::chrono::steady_clock;
  const int side = 4096, limit = 20000;
  int* image;
  cudaMalloc(&image, side * side * sizeof(int));
  dim3 grid(side / 16, side / 16), block(16, 16);
  mandelbrot<<<grid, block>>>(image, side, 10);
  cudaDeviceSynchronize();

  std::promise<clock::time_point> submitted;
  std::thread reporter([fixed, started = submitted.get_future()]() mutable {
    const auto start = started.get();
    if (fixed) cudaDeviceSynchronize();
    const std::chrono::duration<double, std::milli> took = clock::now() - start;
    std::printf("frame rendered in %.3f ms\n", took.count());
  });
  const auto start = clock::now();
  mandelbrot<<<grid, block>>>(image, side, limit);
  submitted.set_value(start);
  reporter.join();
  return cudaDeviceSynchronize() != cudaSuccess;
}
