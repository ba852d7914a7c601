// Splits a copy, a kernel and a copy back over more and more streams, joined by events.
// claim: confirmed /transfer and execute \(ms\): (\S+)/
#include <cmath>
#include <cstdio>

__global__ void unitCircle(float* a, int n) {
  int i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i >= n) return;
  float v = a[i];
  for (int k = 0; k < 60; ++k) {
    float s = sinf(v + k), c = cosf(v + k);
    v = sqrtf(s * s + c * c);
  }
  a[i] = v;
}

int main() {
  const int n = 25200000, maxStreams = 6;
  float *a, *d_a;
  cudaMallocHost(&a, n * sizeof(float));
  cudaMalloc(&d_a, n * sizeof(float));
  cudaStream_t stream[maxStreams];
  cudaEvent_t start, stop, done[maxStreams];
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  for (int s = 0; s < maxStreams; ++s) {
    cudaStreamCreateWithFlags(&stream[s], cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done[s], cudaEventDisableTiming);
  }
  auto pipeline = [&](int used) {
    const int m = n / used;
    for (int s = 0; s < used; ++s) {
      if (s) cudaStreamWaitEvent(stream[s], start);
      cudaMemcpyAsync(d_a + s * m, a + s * m, m * sizeof(float), cudaMemcpyDefault, stream[s]);
      unitCircle<<<(m + 255) / 256, 256, 0, stream[s]>>>(d_a + s * m, m);
      cudaMemcpyAsync(a + s * m, d_a + s * m, m * sizeof(float), cudaMemcpyDefault, stream[s]);
      cudaEventRecord(done[s], stream[s]);
    }
    for (int s = 1; s < used; ++s) cudaStreamWaitEvent(stream[0], done[s]);
  };
  for (int i = 0; i < n; ++i) a[i] = 0;
  pipeline(maxStreams);
  cudaDeviceSynchronize();

  for (int used : {1, 2, 3, 6}) {
    for (int i = 0; i < n; ++i) a[i] = i % 7;
    float ms, maxError = 0;
    cudaEventRecord(start, stream[0]);
    pipeline(used);
    cudaEventRecord(stop, stream[0]);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    for (int i = 0; i < n; ++i) maxError = fmaxf(maxError, fabsf(a[i] - 1));
    printf("Time for %d-stream transfer and execute (ms): %f\n  max error: %e\n", used, ms,
           maxError);
  }
}
