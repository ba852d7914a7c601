// Spreads dye on a D2Q5 lattice, and takes each log line's MLUPS before the copy that waits.
// claim: refuted host-timer-no-sync /MLUPS = (\S+)$/
// claim: confirmed /^Simulation finished, wall time (\S+) s$/
#include <chrono>
#include <cstdio>
#include <utility>

constexpr int W = 3001, H = 2201, CELLS = W * H;

__global__ void stream_collide(const float* src, float* dst) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c >= CELLS) return;
  const int shift[5] = {0, 1, CELLS - 1, W, CELLS - W};
  float f[5], rho = c == CELLS / 2 ? 1.f : 0.f;
  for (int q = 0; q < 5; q++) rho += f[q] = src[q * CELLS + (c + shift[q]) % CELLS];
  for (int q = 0; q < 5; q++) dst[q * CELLS + c] = f[q] + 0.9f * (0.2f * rho - f[q]);
}

static double seconds() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int every = 75, steps = 450;
  float *a, *b;
  cudaMalloc(&a, 20ul * CELLS);
  cudaMalloc(&b, 20ul * CELLS);
  cudaMemset(a, 0, 20ul * CELLS);
  stream_collide<<<CELLS / 128 + 1, 128>>>(a, b);
  cudaDeviceSynchronize();
  printf("domain %d x %d, omega = 0.9, dt = 0.002 s\n", W, H);
  double begin = seconds();
  for (int step = every; step <= steps; step += every) {
    double mark = seconds();
    for (int i = 0; i < every; i++) {
      stream_collide<<<CELLS / 128 + 1, 128>>>(a, b);
      std::swap(a, b);
    }
    if (fixed) cudaDeviceSynchronize();
    double mlups = 1e-6 * CELLS * every / (seconds() - mark);
    float centre;
    cudaMemcpy(&centre, a + CELLS / 2, 4, cudaMemcpyDeviceToHost);
    printf("it %4d  t = %.3f  f0 = %.5e  MLUPS = %.0f\n", step, step * 0.002, centre, mlups);
  }
  printf("Simulation finished, wall time %.3f s\n", seconds() - begin);
}
