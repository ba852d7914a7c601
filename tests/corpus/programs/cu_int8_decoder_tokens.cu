// Pushes tokens through a stack of int8 matrix-vector products, and reports two phases.
// claim: confirmed /eval time =\s*(\S+) ms/
// claim: confirmed /\(\s*(\S+) ms per token/
// claim: confirmed /(\S+) tokens per second/
// claim: confirmed /total time =\s*(\S+) ms/
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { DIM = 5120, LAYERS = 26 };

__global__ void matvec_q8(const char4* w, const float4* x, float* y) {
  int row = blockIdx.x * 4 + threadIdx.y;
  float acc = 0;
  for (int i = threadIdx.x; i < DIM / 4; i += 32) {
    char4 q = w[row * (DIM / 4) + i];
    acc += q.x * x[i].x + q.y * x[i].y + q.z * x[i].z + q.w * x[i].w;
  }
  for (int o = 16; o > 0; o >>= 1) acc += __shfl_xor_sync(0xffffffff, acc, o);
  if (threadIdx.x == 0) y[row] = tanhf(acc / DIM + 0.1f);
}

static int64_t time_us(void) {
  struct timespec ts;
  clock_gettime(CLOCK_MONOTONIC, &ts);
  return (int64_t)ts.tv_sec * 1000000 + ts.tv_nsec / 1000;
}

static void forward(const char4* w, float* x) {
  for (size_t l = 0; l < LAYERS; l++)
    matvec_q8<<<DIM / 4, dim3(32, 4)>>>(w + l * DIM * DIM / 4, (float4*)(x + l % 2 * DIM),
                                        x + (l + 1) % 2 * DIM);
}

static void report(const char* what, int64_t us, int n) {
  printf("perf: %11s time = %8.2f ms / %3d tokens (%6.3f ms per token, %8.2f tokens per second)\n",
         what, 1e-3 * us, n, 1e-3 * us / n, 1e6 * n / us);
}

int main(void) {
  char4* w;
  float *x, logit;
  cudaMalloc(&w, (size_t)LAYERS * DIM * DIM);
  cudaMalloc(&x, 8 * DIM);
  cudaMemset(w, 1, (size_t)LAYERS * DIM * DIM);
  cudaMemset(x, 0, 8 * DIM);
  forward(w, x);
  cudaMemcpy(&logit, x, 4, cudaMemcpyDeviceToHost);

  int64_t t0 = time_us();
  for (int i = 0; i < 19; i++) forward(w, x);
  cudaDeviceSynchronize();
  int64_t t1 = time_us();
  for (int i = 0; i < 127; i++) {
    forward(w, x);
    cudaMemcpy(&logit, x, 4, cudaMemcpyDeviceToHost);
  }
  int64_t t2 = time_us();
  report("prompt eval", t1 - t0, 19);
  report("eval", t2 - t1, 127);
  printf("perf:       total time = %8.2f ms / %3d tokens\n", 1e-3 * (t2 - t0), 19 + 127);
  return 0;
}
