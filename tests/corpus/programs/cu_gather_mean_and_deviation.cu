// Times a random gather with a pair of events for each run, all read after one wait.
// claim: confirmed /^gather: (\S+) \+\/- \S+ ms/
#include <cmath>
#include <cstdio>

__global__ void gather(const float* in, float* out, unsigned mask) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[(i * 747796405u + 2891336453u) & mask];
}

int main() {
  constexpr int n = 1 << 25, runs = 24;
  float *in, *out;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  cudaMemset(in, 0, n * sizeof(float));
  cudaEvent_t begin[runs], end[runs];
  for (int r = 0; r < runs; ++r) {
    cudaEventCreate(&begin[r]);
    cudaEventCreate(&end[r]);
  }
  gather<<<n / 256, 256>>>(in, out, n - 1);
  cudaDeviceSynchronize();

  for (int r = 0; r < runs; ++r) {
    cudaEventRecord(begin[r]);
    gather<<<n / 256, 256>>>(in, out, n - 1);
    cudaEventRecord(end[r]);
  }
  cudaDeviceSynchronize();
  float ms[runs];
  double mean = 0, variance = 0;
  for (int r = 0; r < runs; ++r) {
    cudaEventElapsedTime(&ms[r], begin[r], end[r]);
    mean += ms[r] / double(runs);
  }
  for (float t : ms) variance += (t - mean) * (t - mean) / (runs - 1);
  fprintf(stderr, "gather: %.4f +/- %.4f ms (%d runs)\n", mean, std::sqrt(variance), runs);
}
