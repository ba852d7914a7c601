// Times a copy to the host, which first has to wait for the kernel that fills the buffer.
// claim: refuted host-timer-inherits-work /^Device to host: 16 MiB in (\S+) msec/
#include <stdio.h>
#include <time.h>

__global__ void zeta_table(float* table, int terms) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float s = 2.f + i * 1e-6f, sum = 0;
  for (int k = terms; k > 0; k--) sum += __powf(k, -s);
  table[i] = sum;
}

static double now_ms(void) {
  struct timespec ts;
  clock_gettime(CLOCK_MONOTONIC_RAW, &ts);
  return ts.tv_sec * 1e3 + ts.tv_nsec / 1e6;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1 << 22;
  float *device, *host;
  cudaMalloc(&device, n * sizeof(float));
  cudaMallocHost(&host, n * sizeof(float));
  zeta_table<<<n / 128, 128>>>(device, 1);
  cudaMemcpy(host, device, n * sizeof(float), cudaMemcpyDeviceToHost);

  zeta_table<<<n / 128, 128>>>(device, 6000);
  if (fixed) cudaDeviceSynchronize();
  double begin = now_ms();
  cudaMemcpy(host, device, n * sizeof(float), cudaMemcpyDeviceToHost);
  double end = now_ms();
  printf("zeta(2) = %.5f, error %.2e\n", host[0], host[0] - 1.6449341);
  printf("Device to host: 16 MiB in %.3f msec\n", end - begin);
}
