// Relaxes a Poisson problem, and books the smoother's time before its sweeps have finished.
// claim: refuted host-timer-no-sync /^smoother\s+(\S+) s/
// claim: refuted host-timer-no-sync /^smoother.* (\S+) GLUP\/s/
// claim: confirmed /^solve\s+(\S+) s/
#include <cublas_v2.h>

#include <chrono>
#include <cstdio>
#include <utility>

static double wtime() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

__global__ void sweep(const double* u, double* v, int n, double h2) {
  int i = blockIdx.x * 32 + threadIdx.x + 1, j = blockIdx.y * 8 + threadIdx.y + 1, k = j * n + i;
  if (i < n - 1 && j < n - 1) v[k] = 0.25 * (u[k - 1] + u[k + 1] + u[k - n] + u[k + n] + h2);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 6145, cycles = 8, sweeps = 15;
  const double h2 = 1.0 / (n - 1) / (n - 1), minus_one = -1;
  double *u, *v;
  cudaMalloc(&u, sizeof(double) * n * n);
  cudaMalloc(&v, sizeof(double) * n * n);
  cudaMemset(u, 0, sizeof(double) * n * n);
  cudaMemset(v, 0, sizeof(double) * n * n);
  cublasHandle_t blas;
  cublasCreate(&blas);
  const dim3 block(32, 8), grid((n + 31) / 32, (n + 7) / 8);
  auto smooth = [&](int count) {
    for (int s = 0; s < count; ++s, std::swap(u, v)) sweep<<<grid, block>>>(u, v, n, h2);
  };
  auto residual = [&] {
    double norm;
    cublasDaxpy(blas, n * n, &minus_one, u, 1, v, 1);
    cublasDnrm2(blas, n * n, v, 1, &norm);
    return 4 * norm / h2;
  };
  smooth(1);
  const double r0 = residual();
  cudaDeviceSynchronize();

  printf("grid %d^2, %d sweeps per cycle, |r0| = %.6e\n", n, sweeps, r0);
  double t_smooth = 0, t_solve = wtime();
  for (int cycle = 1; cycle <= cycles; ++cycle) {
    double t = wtime();
    smooth(sweeps);
    if (fixed) cudaDeviceSynchronize();
    t_smooth += wtime() - t;
    printf("  cycle %2d  |r|/|r0| = %.8e\n", cycle, residual() / r0);
  }
  t_solve = wtime() - t_solve;
  double updates = 1.0 * (n - 2) * (n - 2) * cycles * sweeps;
  printf("smoother  %.4e s  %8.2f GLUP/s\n", t_smooth, updates / t_smooth * 1e-9);
  printf("solve     %.4e s\n", t_solve);
}
