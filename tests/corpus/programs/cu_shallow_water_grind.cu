// Runs a linear shallow-water proxy app, and reports its wall time, grind time and zone rate.
// claim: confirmed /^Main loop time\s+= (\S+) \(s\)/
// claim: confirmed /^Grind time\s+= (\S+) \(ns\/zone\/cycle\)/
// claim: confirmed /^zone-cycles\/second\s+= (\S+)/
#include <time.h>

#include <cstdio>
#include <initializer_list>

const int NX = 3600, NY = 1800, ZONES = NX * NY;

__global__ void momentum(const double* h, double* u, double* v, double c) {
  int z = blockIdx.x * blockDim.x + threadIdx.x;
  if (z >= ZONES) return;
  u[z] -= c * (h[(z + 1) % ZONES] - h[z]);
  v[z] -= c * (h[(z + NX) % ZONES] - h[z]);
}

__global__ void continuity(double* h, const double* u, const double* v, double c) {
  int z = blockIdx.x * blockDim.x + threadIdx.x;
  if (z < ZONES)
    h[z] -= c * (u[z] - u[(z + ZONES - 1) % ZONES] + v[z] - v[(z + ZONES - NX) % ZONES]);
}

static double timer() {
  timespec t;
  clock_gettime(CLOCK_REALTIME, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main() {
  const int ncycles = 600, centre = ZONES / 2 + NX / 2;
  const double dt = 0.35;
  double *h, *u, *v, gauge = 1;
  for (double** field : {&h, &u, &v}) {
    cudaMalloc(field, ZONES * sizeof(double));
    cudaMemset(*field, 0, ZONES * sizeof(double));
  }
  cudaMemcpy(h + centre, &gauge, sizeof gauge, cudaMemcpyHostToDevice);
  auto cycle = [&](double c) {
    momentum<<<(ZONES + 255) / 256, 256>>>(h, u, v, c);
    continuity<<<(ZONES + 255) / 256, 256>>>(h, u, v, c);
  };
  cycle(0);
  cudaDeviceSynchronize();

  double elapsed = timer();
  for (int n = 1; n <= ncycles; n++) {
    cycle(dt);
    if (n % 150) continue;
    cudaMemcpy(&gauge, h + centre, sizeof gauge, cudaMemcpyDeviceToHost);
    printf("cycle=%d time=%e dt=%e gauge=%+e\n", n, n * dt, dt, gauge);
  }
  elapsed = timer() - elapsed;

  printf("\nRun completed: %d x %d zones, %d cycles\n", NX, NY, ncycles);
  printf("Main loop time     = %.4f (s)\n", elapsed);
  printf("Grind time         = %.8g (ns/zone/cycle)\n", elapsed * 1e9 / ZONES / ncycles);
  printf("zone-cycles/second = %e\n", 1.0 * ZONES * ncycles / elapsed);
}
