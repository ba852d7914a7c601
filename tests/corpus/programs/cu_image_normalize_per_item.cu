// Normalizes a thousand images at once, and prints the time for the batch, an image and a value.
// claim: confirmed /^batch of 1000: (\S+) ms/
// claim: confirmed /^per image: (\S+) ms/
// claim: confirmed /^per value: (\S+) ns/
#include <cstdio>

__global__ void normalize(const unsigned char* in, float* out, float mean, float scale) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (in[i] / 255.f - mean) * scale;
}

int main() {
  const int images = 1000;
  const size_t values = (size_t)images * 3 * 224 * 224;
  unsigned char* in;
  float* out;
  cudaMalloc(&in, values);
  cudaMalloc(&out, values * sizeof(float));
  cudaMemset(in, 128, values);
  normalize<<<values / 256, 256>>>(in, out, 0.45f, 4.4f);
  cudaDeviceSynchronize();

  cudaEvent_t begin, end;
  cudaEventCreate(&begin);
  cudaEventCreate(&end);
  cudaEventRecord(begin);
  normalize<<<values / 256, 256>>>(in, out, 0.45f, 4.4f);
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float ms;
  cudaEventElapsedTime(&ms, begin, end);
  printf("batch of %d: %.4f ms\n", images, ms);
  printf("  per image: %.7f ms\n", ms / images);
  printf("  per value: %.5f ns\n", ms * 1e6 / values);
}
