// Times a prefix sum within blocks, and passes its events in the wrong order.
// claim: refuted event-order /^scan of \d+ ints: (\S+) ms/
#include <cstdio>

__global__ void scan(const int* in, int* out) {
  __shared__ int tile[512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t;
  tile[t] = in[i];
  for (int d = 1; d < 512; d *= 2) {
    __syncthreads();
    int left = t >= d ? tile[t - d] : 0;
    __syncthreads();
    tile[t] += left;
  }
  out[i] = tile[t];
}

static float between(cudaEvent_t from, cudaEvent_t to) {
  float ms = 0;
  cudaEventElapsedTime(&ms, from, to);
  return ms;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1 << 26;
  int *in, *out;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(int));
  cudaMemset(in, 0, n * sizeof(int));
  cudaEvent_t before, after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  scan<<<n / 512, 512>>>(in, out);
  cudaDeviceSynchronize();

  cudaEventRecord(before);
  scan<<<n / 512, 512>>>(in, out);
  cudaEventRecord(after);
  cudaEventSynchronize(after);
  printf("scan of %d ints: %g ms\n", n, fixed ? between(before, after) : between(after, before));
}
