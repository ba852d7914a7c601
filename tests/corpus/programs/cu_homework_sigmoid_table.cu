// Applies an iterated sigmoid, and reads the events without waiting for the stop event.
// claim: refuted event-not-ready /^Time on GPU = (\S+) milliseconds/
#include <math.h>
#include <stdio.h>
#include <time.h>

#define SIZE 9999991
#define DEPTH 400

__host__ __device__ float squash(int i) {
  float v = (i % 200) * 0.05f - 5.0f;
  for (int k = 0; k < DEPTH; k++) v = 1.0f / (1.0f + expf(-v));
  return v;
}

__global__ void squashAll(float* out) {
  int i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i < SIZE) out[i] = squash(i);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  static float cpu[5000], gpu[5000];
  clock_t c0 = clock();
  for (int i = 0; i < 5000; i++) cpu[i] = squash(i);
  printf("Time on CPU (5000 samples) = %f milliseconds\n", 1e3 * (clock() - c0) / CLOCKS_PER_SEC);

  float* d_out;
  cudaMalloc((void**)&d_out, SIZE * sizeof(float));
  squashAll<<<SIZE / 1024 + 1, 1024>>>(d_out);
  cudaDeviceSynchronize();

  cudaEvent_t begin, finish;
  float gpuTime = 0;
  cudaEventCreate(&begin);
  cudaEventCreate(&finish);
  cudaEventRecord(begin, 0);
  squashAll<<<SIZE / 1024 + 1, 1024>>>(d_out);
  cudaEventRecord(finish, 0);
  if (fixed) cudaEventSynchronize(finish);
  cudaEventElapsedTime(&gpuTime, begin, finish);
  cudaMemcpy(gpu, d_out, sizeof(gpu), cudaMemcpyDeviceToHost);
  printf("Time on GPU = %f milliseconds\n", gpuTime);

  int wrong = 0;
  for (int i = 0; i < 5000; i++) wrong += fabsf(cpu[i] - gpu[i]) > 1e-4f;
  printf("%d mismatches. %s\n", wrong, wrong ? "Test FAILED" : "Test PASSED");
  return 0;
}
