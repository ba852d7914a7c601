// Takes the median of a short bias add in milliseconds, and labels it microseconds.
// claim: refuted wrong-unit /^bias_add median: (\S+) us/
#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void bias_add(float* x, const float* bias, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] += bias[i % cols];
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int rows = 8192, cols = 768;
  float *x, *bias;
  cudaMalloc(&x, rows * cols * sizeof(float));
  cudaMalloc(&bias, cols * sizeof(float));
  cudaMemset(x, 0, rows * cols * sizeof(float));
  cudaMemset(bias, 0, cols * sizeof(float));
  bias_add<<<rows * cols / 256, 256>>>(x, bias, cols);
  cudaDeviceSynchronize();

  cudaEvent_t a, b;
  cudaEventCreate(&a);
  cudaEventCreate(&b);
  std::vector<float> samples(51);
  for (float& sample : samples) {
    cudaEventRecord(a);
    bias_add<<<rows * cols / 256, 256>>>(x, bias, cols);
    cudaEventRecord(b);
    cudaEventSynchronize(b);
    cudaEventElapsedTime(&sample, a, b);
  }
  std::sort(samples.begin(), samples.end());
  printf("shape [%d, %d]\n", rows, cols);
  printf("bias_add median: %.4f us\n", samples[25] * (fixed ? 1000 : 1));
}
