// Times a banded sparse product, and prints each number on the line below its label.
// claim: confirmed /^(\d+\.\d{6})$/
#include <stdio.h>
#include <time.h>

__global__ void spmv(const double* diagonals, const double* x, double* y, int n, int band) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  double sum = 0;
  for (int d = 0; d < band; d++) {
    int col = row + d - band / 2;
    if (col >= 0 && col < n) sum += diagonals[(size_t)d * n + row] * x[col];
  }
  y[row] = sum;
}

int main() {
  const int n = 3000000, band = 27, blocks = (n + 127) / 128;
  double *diagonals, *x, *y;
  cudaMalloc(&diagonals, sizeof(double) * n * band);
  cudaMalloc(&x, sizeof(double) * n);
  cudaMalloc(&y, sizeof(double) * n);
  cudaMemset(diagonals, 0, sizeof(double) * n * band);
  cudaMemset(x, 0, sizeof(double) * n);
  spmv<<<blocks, 128>>>(diagonals, x, y, n, band);
  cudaDeviceSynchronize();

  struct timespec s, e;
  clock_gettime(CLOCK_MONOTONIC, &s);
  for (int i = 0; i < 100; i++) spmv<<<blocks, 128>>>(diagonals, x, y, n, band);
  cudaDeviceSynchronize();
  clock_gettime(CLOCK_MONOTONIC, &e);
  printf("Rows:\n%d\n", n);
  printf("Time for 100 products in seconds:\n%.6f\n",
         e.tv_sec - s.tv_sec + (e.tv_nsec - s.tv_nsec) / 1e9);
}
