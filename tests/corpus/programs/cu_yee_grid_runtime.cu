// Advances a 2D electromagnetic field, and reads gettimeofday before the kernels have finished.
// claim: refuted host-timer-no-sync /^GPU Runtime: ([-\d.e+]+)s$/
#include <stdio.h>
#include <sys/time.h>

#define NX 4000
#define NY 4600
#define TMAX 120

double rtclock() {
  struct timeval tp;
  gettimeofday(&tp, NULL);
  return tp.tv_sec + tp.tv_usec * 1.0e-6;
}

__global__ void fdtd_e(float* ex, float* ey, const float* hz, int t) {
  int j = blockIdx.x * 32 + threadIdx.x, i = blockIdx.y * 8 + threadIdx.y, c = i * NY + j;
  if (i >= NX || j >= NY) return;
  ey[c] = i == 0 ? sinf(0.1f * t) : ey[c] - 0.5f * (hz[c] - hz[c - NY]);
  if (j > 0) ex[c] -= 0.5f * (hz[c] - hz[c - 1]);
}

__global__ void fdtd_h(const float* ex, const float* ey, float* hz) {
  int j = blockIdx.x * 32 + threadIdx.x, i = blockIdx.y * 8 + threadIdx.y, c = i * NY + j;
  if (i < NX - 1 && j < NY - 1) hz[c] -= 0.7f * (ex[c + 1] - ex[c] + ey[c + NY] - ey[c]);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  printf("setting device 0 with name %s\nNX=%d NY=%d TMAX=%d\n", prop.name, NX, NY, TMAX);
  float* f[3];
  for (float*& p : f) {
    cudaMalloc(&p, sizeof(float) * NX * NY);
    cudaMemset(p, 0, sizeof(float) * NX * NY);
  }
  dim3 block(32, 8), grid((NY + 31) / 32, (NX + 7) / 8);
  fdtd_e<<<grid, block>>>(f[0], f[1], f[2], 0);
  fdtd_h<<<grid, block>>>(f[0], f[1], f[2]);
  cudaDeviceSynchronize();

  double t_start = rtclock();
  for (int t = 1; t <= TMAX; t++) {
    fdtd_e<<<grid, block>>>(f[0], f[1], f[2], t);
    fdtd_h<<<grid, block>>>(f[0], f[1], f[2]);
  }
  if (fixed) cudaDeviceSynchronize();
  double t_end = rtclock();
  fprintf(stdout, "GPU Runtime: %0.6lfs\n", t_end - t_start);

  float probe;
  cudaMemcpy(&probe, f[2] + 10 * NY + NY / 2, sizeof probe, cudaMemcpyDeviceToHost);
  printf("hz[10][%d] = %.4f\n", NY / 2, probe);
  return 0;
}
