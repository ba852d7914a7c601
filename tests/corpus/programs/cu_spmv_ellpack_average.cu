// Times a sparse product with a helper that averages, and divides by the trials a second time.
// claim: refuted wrong-arithmetic /^ELL SpMV average time: +(\S+) ms/
#include <cstdio>

constexpr int kRows = 3542400, kWidth = 27, kTrials = 40, kBlocks = (kRows + 127) / 128;

__global__ void build(int* col, double* val, double* x) {
  int r = blockIdx.x * 128 + threadIdx.x;
  if (r >= kRows) return;
  x[r] = 1;
  for (int k = 0; k < kWidth; ++k) {
    col[k * kRows + r] = (r + k * 153) % kRows;
    val[k * kRows + r] = k ? -1 : kWidth;
  }
}

__global__ void spmv(const int* col, const double* val, const double* x, double* y) {
  int r = blockIdx.x * 128 + threadIdx.x;
  if (r >= kRows) return;
  double dot = 0;
  for (int k = 0; k < kWidth; ++k) dot += val[k * kRows + r] * x[col[k * kRows + r]];
  y[r] = dot;
}

template <typename Op>
float time_op(Op op, int trials) {
  cudaEvent_t begin, end;
  cudaEventCreate(&begin);
  cudaEventCreate(&end);
  op();
  cudaDeviceSynchronize();
  cudaEventRecord(begin);
  for (int t = 0; t < trials; ++t) op();
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float ms;
  cudaEventElapsedTime(&ms, begin, end);
  cudaEventDestroy(begin);
  cudaEventDestroy(end);
  return ms / trials;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  int* col;
  double *val, *x, *y, last;
  cudaMalloc(&col, sizeof(int) * kRows * kWidth);
  cudaMalloc(&val, sizeof(double) * kRows * kWidth);
  cudaMalloc(&x, sizeof(double) * kRows);
  cudaMalloc(&y, sizeof(double) * kRows);
  build<<<kBlocks, 128>>>(col, val, x);
  printf("Matrix: %d rows, %d nonzeros, %d trials\n", kRows, kRows * kWidth, kTrials);
  float ms = time_op([&] { spmv<<<kBlocks, 128>>>(col, val, x, y); }, kTrials);
  printf("ELL SpMV average time: %8.5f ms\n", fixed ? ms : ms / kTrials);
  cudaMemcpy(&last, y + kRows - 1, sizeof last, cudaMemcpyDeviceToHost);
  printf("Check: %s\n", last == 1 ? "PASS" : "FAIL");
}
