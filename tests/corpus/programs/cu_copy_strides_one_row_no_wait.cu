// Tabulates a copy by stride, where the special case for stride 1 skips the wait.
// claim: refuted host-timer-no-sync /^1\s+\d+\s+(\S+)$/
// claim: confirmed /^\d+\s+\d+\s+(\S+)$/
#include <sys/time.h>

#include <cstdio>

__global__ void copy_dense(const float4* in, float4* out) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void copy_strided(const float* in, float* out, int stride) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}

static double wtime() {
  timeval tv;
  gettimeofday(&tv, nullptr);
  return tv.tv_sec + tv.tv_usec * 1e-6;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t n = 1 << 26;
  float *in, *out;
  cudaMalloc(&in, 8 * n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  cudaMemset(in, 0, 8 * n * sizeof(float));
  copy_dense<<<n / 1024, 256>>>((float4*)in, (float4*)out);
  copy_strided<<<n / 256, 256>>>(in, out, 2);

  printf("%6s %12s %12s\n", "stride", "elements", "time (ms)");
  for (int stride : {8, 4, 3, 2, 1}) {
    cudaDeviceSynchronize();
    double t0 = wtime();
    if (stride == 1) {
      for (int r = 0; r < 10; ++r) copy_dense<<<n / 1024, 256>>>((float4*)in, (float4*)out);
      if (fixed) cudaDeviceSynchronize();
    } else {
      for (int r = 0; r < 10; ++r) copy_strided<<<n / 256, 256>>>(in, out, stride);
      cudaDeviceSynchronize();
    }
    printf("%6d %12zu %12.4f\n", stride, n, (wtime() - t0) * 1e3 / 10);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
