// Iterates the logistic map, and turns microseconds into seconds by an integer division.
// claim: refuted wrong-arithmetic /^GPU time: (\S+) sec/
#include <stdio.h>
#include <sys/time.h>

__global__ void logistic(float* out, int n, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float r = 2.5f + 1.5f * i / n, x = 0.4f;
  for (int k = 0; k < rounds; k++) x = r * x * (1 - x);
  out[i] = x;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1 << 22;
  float* out;
  cudaMalloc(&out, n * sizeof(float));
  logistic<<<n / 256, 256>>>(out, n, 1);
  cudaDeviceSynchronize();

  struct timeval t1, t2;
  gettimeofday(&t1, 0);
  logistic<<<n / 256, 256>>>(out, n, 150000);
  cudaDeviceSynchronize();
  gettimeofday(&t2, 0);
  long micros = 1000000 * (t2.tv_sec - t1.tv_sec) + t2.tv_usec - t1.tv_usec;
  double secs = fixed ? micros / 1000000.0 : micros / 1000000;

  float x;
  cudaMemcpy(&x, out, sizeof x, cudaMemcpyDeviceToHost);
  printf("attractor at r = 2.5: %f\n", x);
  printf("GPU time: %f sec\n", secs);
}
