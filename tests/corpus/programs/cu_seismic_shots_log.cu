// Propagates an acoustic wave for three shots, and logs each shot and their sum to stderr.
// claim: confirmed /^INFO shot \d+ ran in (\S+) s/
// claim: confirmed /\[(\S+) GPts\/s\]/
// claim: confirmed /^INFO all shots: (\S+) s of propagation/
#include <chrono>
#include <cstdio>
#include <utility>

constexpr int nx = 381, ny = 381, nz = 211, nt = 150, plane = nx * ny, points = plane * nz;

__global__ void leap(const float* u, float* prev, int source, float amplitude) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c < plane || c >= points - plane) return;
  float lap = u[c - 1] + u[c + 1] + u[c - nx] + u[c + nx] + u[c - plane] + u[c + plane] - 6 * u[c];
  prev[c] = 2 * u[c] - prev[c] + 0.2f * lap + (c == source ? amplitude : 0);
}

int main() {
  float *u, *v;
  cudaMalloc(&u, 4ul * points);
  cudaMalloc(&v, 4ul * points);
  leap<<<points / 256 + 1, 256>>>(u, v, 0, 0);
  fprintf(stderr, "INFO model %dx%dx%d, v = 1.5 km/s, dt = 2.98 ms, record length 447 ms\n", nx, ny,
          nz);
  double total = 0;
  for (int shot = 1; shot <= 3; shot++) {
    const int source = 20 * plane + 190 * nx + 90 * shot;
    cudaMemset(u, 0, 4ul * points);
    cudaMemset(v, 0, 4ul * points);
    cudaDeviceSynchronize();
    auto from = std::chrono::steady_clock::now();
    for (int t = 0; t < nt; t++) {
      float a = 0.01f * (t - 30) * (t - 30);
      leap<<<points / 256 + 1, 256>>>(u, v, source, (1 - 2 * a) * expf(-a));
      std::swap(u, v);
    }
    float receiver;
    cudaMemcpy(&receiver, u + source + 50, 4, cudaMemcpyDeviceToHost);
    double s = std::chrono::duration<double>(std::chrono::steady_clock::now() - from).count();
    total += s;
    fprintf(stderr, "INFO shot %d ran in %.4f s [%.2f GPts/s], receiver %.3e\n", shot, s,
            1e-9 * points * nt / s, receiver);
  }
  fprintf(stderr, "INFO all shots: %.3f s of propagation\n", total);
}
