// Advances an all-pairs star cluster, and reads the clock after each step without waiting.
// claim: refuted host-timer-no-sync /^Iteration \d+: (\S+) seconds/
// claim: refuted host-timer-no-sync /average (\S+) Billion Interactions/
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

static std::chrono::high_resolution_clock::time_point timerStart;
void StartTimer() { timerStart = std::chrono::high_resolution_clock::now(); }
double GetTimer() {
  auto d = std::chrono::high_resolution_clock::now() - timerStart;
  return std::chrono::duration<double, std::milli>(d).count();
}

__global__ void advance(const float3* p, float3* next, float3* v, float dt, int n) {
  int i = blockDim.x * blockIdx.x + threadIdx.x;
  if (i >= n) return;
  float3 me = p[i], u = v[i];
  for (int j = 0; j < n; j++) {
    float dx = p[j].x - me.x, dy = p[j].y - me.y, dz = p[j].z - me.z;
    float inv = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);
    float s = dt * inv * inv * inv / n;
    u.x += dx * s, u.y += dy * s, u.z += dz * s;
  }
  v[i] = u;
  next[i] = make_float3(me.x + u.x * dt, me.y + u.y * dt, me.z + u.z * dt);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int nBodies = 45000, nIters = 6, nBlocks = (nBodies + 255) / 256;
  const size_t bytes = nBodies * sizeof(float3);
  std::vector<float> stars(3 * nBodies);
  for (float& c : stars) c = 2.0f * rand() / RAND_MAX - 1.0f;
  float3 *p, *q, *v;
  cudaMalloc(&p, bytes);
  cudaMalloc(&q, bytes);
  cudaMalloc(&v, bytes);
  cudaMemcpy(p, stars.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemset(v, 0, bytes);
  advance<<<nBlocks, 256>>>(p, q, v, 0.0f, nBodies);
  cudaDeviceSynchronize();

  double totalTime = 0.0;
  for (int iter = 1; iter <= nIters; iter++) {
    StartTimer();
    advance<<<nBlocks, 256>>>(p, q, v, 0.01f, nBodies);
    if (fixed) cudaDeviceSynchronize();
    const double tElapsed = GetTimer() / 1000.0;
    cudaMemcpy(stars.data(), q, bytes, cudaMemcpyDeviceToHost);
    std::swap(p, q);
    totalTime += tElapsed;
    printf("Iteration %d: %.6f seconds\n", iter, tElapsed);
  }
  printf("%d Bodies: average %0.3f Billion Interactions / second\n", nBodies,
         1e-9 * nBodies * nBodies / (totalTime / nIters));
}
