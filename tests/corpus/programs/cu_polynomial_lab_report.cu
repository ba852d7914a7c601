// Evaluates a polynomial at many points, and reads the events before the second has happened.
// claim: refuted event-not-ready /^Time taken by GPU = (\S+) milliseconds/
// claim: refuted event-not-ready /^Performance = (\S+) GFLOPS/
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE 9999991
#define DEGREE 5000

__host__ __device__ float horner(float x) {
  float y = 0;
  for (int k = 0; k <= DEGREE; k++) y = y * x + 1;
  return y;
}

__global__ void evaluate(float* y) {
  int id = threadIdx.x + blockIdx.x * blockDim.x;
  if (id < SIZE) y[id] = horner(0.9f * id / SIZE);
}

int main(int argc, char** argv) {
  const bool fixed = argc > 1;
  float *h_y = (float*)malloc(SIZE * sizeof(float)), *d_y, elapsedTime = 0;
  cudaMalloc((void**)&d_y, SIZE * sizeof(float));
  printf("Lab 3, question 2: degree %d at %d points\n", DEGREE, SIZE);
  evaluate<<<1, 1024>>>(d_y);
  cudaDeviceSynchronize();

  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start, 0);
  evaluate<<<SIZE / 1024 + 1, 1024>>>(d_y);
  cudaEventRecord(stop, 0);
  cudaEventSynchronize(fixed ? stop : start);
  cudaEventElapsedTime(&elapsedTime, start, stop);

  cudaMemcpy(h_y, d_y, SIZE * sizeof(float), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < SIZE; i += 50000) wrong += fabsf(h_y[i] - horner(0.9f * i / SIZE)) > 1e-3f;
  printf(wrong ? "Results do NOT match!\n" : "Results match!\n");
  printf("Time taken by GPU = %f milliseconds\n", elapsedTime);
  printf("Performance = %f GFLOPS\n", 2.0 * (DEGREE + 1) * SIZE / (elapsedTime * 1e6));
  cudaFree(d_y);
  free(h_y);
  return 0;
}
