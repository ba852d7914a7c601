// Measures four vector operations, of which the triad's wrapper forgets to wait.
// claim: refuted host-timer-no-sync /^Triad:\s+(\S+)/
// claim: refuted host-timer-no-sync /^Triad:\s+\S+\s+(\S+)/
// claim: refuted host-timer-no-sync /^Triad:\s+\S+\s+\S+\s+(\S+)/
// claim: confirmed /^(?:Copy|Scale|Add):\s+(\S+)/
// claim: confirmed /^(?:Copy|Scale|Add):\s+\S+\s+(\S+)/
// claim: confirmed /^(?:Copy|Scale|Add):\s+\S+\s+\S+\s+(\S+)/
#include <sys/time.h>

#include <algorithm>
#include <cstdio>

constexpr int N = 80000000, NTIMES = 12;
double *a, *b, *c;

template <int OP>
__global__ void vec(double* z, const double* x, const double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < N) z[i] = OP == 0 ? x[i] : OP == 1 ? 3 * x[i] : OP == 2 ? x[i] + y[i] : x[i] + 3 * y[i];
}

template <int OP>
void apply(double* z, const double* x, const double* y, bool wait = true) {
  vec<OP><<<(N + 511) / 512, 512>>>(z, x, y);
  if (wait) cudaDeviceSynchronize();
}

double seconds() {
  timeval tp;
  gettimeofday(&tp, nullptr);
  return tp.tv_sec + tp.tv_usec * 1.e-6;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  for (double** p : {&a, &b, &c}) {
    cudaMalloc(p, N * sizeof(double));
    cudaMemset(*p, 0x3f, N * sizeof(double));
  }
  printf("Array size = %d (elements), memory per array = %.1f MiB\n", N, N * 8.0 / (1 << 20));
  printf("Each kernel runs %d times; the first is left out.\n", NTIMES);
  double times[4][NTIMES];
  for (int k = 0; k < NTIMES; k++)
    for (int j = 0; j < 4; j++) {
      cudaDeviceSynchronize();
      double t = seconds();
      if (j == 0) apply<0>(c, a, nullptr);
      if (j == 1) apply<1>(b, c, nullptr);
      if (j == 2) apply<2>(c, a, b);
      if (j == 3) apply<3>(a, b, c, fixed);
      times[j][k] = seconds() - t;
    }
  cudaDeviceSynchronize();

  const char* label[] = {"Copy:", "Scale:", "Add:", "Triad:"};
  const double words[] = {2, 2, 3, 3};
  printf("Function    Best Rate MB/s  Avg time     Min time\n");
  for (int j = 0; j < 4; j++) {
    double avg = 0, best = *std::min_element(times[j] + 1, times[j] + NTIMES);
    for (int k = 1; k < NTIMES; k++) avg += times[j][k] / (NTIMES - 1);
    printf("%-10s %14.1f  %11.6f  %11.6f\n", label[j], 1e-6 * words[j] * 8 * N / best, avg, best);
  }
}
