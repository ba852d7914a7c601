// Integrates 4 / (1 + x^2) by the midpoint rule, and calls the events' milliseconds seconds.
// claim: refuted wrong-unit /computed in (\S+) seconds/
#include <cmath>
#include <cstdio>

__global__ void midpoint(long long bins, double* pi) {
  double sum = 0, width = 1.0 / bins;
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < bins; i += gridDim.x * blockDim.x) {
    double x = (i + 0.5) * width;
    sum += 4 / (1 + x * x);
  }
  for (int lane = 16; lane; lane /= 2) sum += __shfl_down_sync(~0u, sum, lane);
  if (threadIdx.x % 32 == 0) atomicAdd(pi, sum * width);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  double *d_pi, pi;
  cudaMalloc(&d_pi, sizeof pi);
  cudaMemset(d_pi, 0, sizeof pi);
  cudaEvent_t e0, e1;
  cudaEventCreate(&e0);
  cudaEventCreate(&e1);
  midpoint<<<960, 256>>>(1000, d_pi);
  cudaDeviceSynchronize();

  for (long long bins = 500000000; bins <= 4500000000LL; bins *= 3) {
    float t;
    cudaMemset(d_pi, 0, sizeof pi);
    cudaEventRecord(e0);
    midpoint<<<960, 256>>>(bins, d_pi);
    cudaEventRecord(e1);
    cudaEventSynchronize(e1);
    cudaEventElapsedTime(&t, e0, e1);
    if (fixed) t /= 1000;
    cudaMemcpy(&pi, d_pi, sizeof pi, cudaMemcpyDeviceToHost);
    printf("With %lld bins pi is about %.14f (error %.1e), computed in %g seconds\n", bins, pi,
           fabs(pi - M_PI), t);
  }
}
