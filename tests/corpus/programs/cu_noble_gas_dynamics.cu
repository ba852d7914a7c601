// Simulates a Lennard-Jones crystal, and reports its speed and a breakdown as an MD code would.
// claim: confirmed /^Loop time of (\S+) s/
// claim: confirmed /^Performance: (\S+) ns\/day/
// claim: confirmed /, (\S+) timesteps\/s/
// claim: confirmed /^Pair\s+\| (\S+) \|/
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int SIDE = 27, ATOMS = SIDE * SIDE * SIDE, STEPS = 80, BLOCKS = (ATOMS + 127) / 128;

__global__ void pair_kick(const float3* x, float3* v, float dt) {
  int i = blockIdx.x * 128 + threadIdx.x;
  if (i >= ATOMS) return;
  float3 p = x[i], u = v[i];
  for (int j = 0; j < ATOMS; j++) {
    float dx = p.x - x[j].x, dy = p.y - x[j].y, dz = p.z - x[j].z, r2 = dx * dx + dy * dy + dz * dz;
    if (j == i || r2 > 6.25f) continue;
    float s6 = 1 / (r2 * r2 * r2), f = dt * 48 * s6 * (s6 - 0.5f) / r2;
    u.x += f * dx, u.y += f * dy, u.z += f * dz;
  }
  v[i] = u;
}

__global__ void drift(float3* x, const float3* v, float dt) {
  int i = blockIdx.x * 128 + threadIdx.x;
  if (i < ATOMS) x[i].x += dt * v[i].x, x[i].y += dt * v[i].y, x[i].z += dt * v[i].z;
}

static double walltime() {
  cudaDeviceSynchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int main() {
  const float dt = 0.0023f, femtoseconds = 5;
  std::vector<float3> lattice;
  for (int i = 0; i < ATOMS; i++)
    lattice.push_back({1.1f * (i % SIDE), 1.1f * (i / SIDE % SIDE), 1.1f * (i / SIDE / SIDE)});
  float3 *x, *v;
  cudaMalloc(&x, ATOMS * sizeof(float3));
  cudaMalloc(&v, ATOMS * sizeof(float3));
  cudaMemcpy(x, lattice.data(), ATOMS * sizeof(float3), cudaMemcpyHostToDevice);
  cudaMemset(v, 0, ATOMS * sizeof(float3));
  pair_kick<<<BLOCKS, 128>>>(x, v, 0);
  drift<<<BLOCKS, 128>>>(x, v, 0);
  printf("Time step: %g fs, simulated time: %g ps\n", femtoseconds, femtoseconds * STEPS / 1000);

  double pair = 0, begin = walltime();
  for (int step = 0; step < STEPS; step++) {
    double t = walltime();
    pair_kick<<<BLOCKS, 128>>>(x, v, dt);
    pair += walltime() - t;
    drift<<<BLOCKS, 128>>>(x, v, dt);
  }
  double loop = walltime() - begin;

  printf("Loop time of %g s for %d steps with %d atoms\n\n", loop, STEPS, ATOMS);
  printf("Performance: %.3f ns/day, %.3f timesteps/s\n\n",
         femtoseconds * 1e-6 * STEPS * 86400 / loop, STEPS / loop);
  printf("Section | time (s) | %%total\nPair    | %.6f | %6.2f\n", pair, 100 * pair / loop);
}
