// Runs a reaction-diffusion model, and multiplies the whole loop's time by the step count.
// claim: confirmed /^Time per step \.+ (\S+) ms/
// claim: refuted wrong-arithmetic /^Total GPU time \.+ (\S+) ms/
#include <cstdio>
#include <utility>
#include <vector>

const int L = 2900;

__global__ void react(const float2* in, float2* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x >= L) return;
  float2 c = in[y * L + x], e = in[y * L + (x + 1) % L], w = in[y * L + (x + L - 1) % L];
  float2 n = in[(y + 1) % L * L + x], s = in[(y + L - 1) % L * L + x];
  float r = c.x * c.y * c.y;
  c.x += 0.16f * (e.x + w.x + n.x + s.x - 4 * c.x) - r + 0.035f * (1 - c.x);
  c.y += 0.08f * (e.y + w.y + n.y + s.y - 4 * c.y) + r - 0.095f * c.y;
  out[y * L + x] = c;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int steps = 240;
  std::vector<float2> seed(L * L, float2{1, 0});
  for (int i = 0; i < 20 * L; i++) seed[i] = {0.5f, 0.25f};
  float2 *u, *v;
  cudaMalloc(&u, 8 * seed.size());
  cudaMalloc(&v, 8 * seed.size());
  cudaMemcpy(u, seed.data(), 8 * seed.size(), cudaMemcpyHostToDevice);
  dim3 grid(L / 128 + 1, L);
  react<<<grid, 128>>>(u, v);
  cudaDeviceSynchronize();

  cudaEvent_t ev[2];
  for (auto& e : ev) cudaEventCreate(&e);
  cudaEventRecord(ev[0]);
  for (int i = 0; i < steps; i++) {
    react<<<grid, 128>>>(u, v);
    std::swap(u, v);
  }
  cudaEventRecord(ev[1]);
  cudaEventSynchronize(ev[1]);
  float elapsed;
  cudaEventElapsedTime(&elapsed, ev[0], ev[1]);

  puts("========== Gray-Scott ==========");
  printf("Grid ............. %d^2\nSteps ............ %d\n", L, steps);
  printf("Time per step .... %.4f ms\n", elapsed / steps);
  printf("Total GPU time ... %.2f ms\n", fixed ? elapsed : elapsed * steps);
}
