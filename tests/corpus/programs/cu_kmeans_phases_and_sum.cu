// Accumulates the two phases of a k-means step over ten rounds, and prints their shares and sum.
// claim: confirmed /^(?:assign|count)\s+(\S+) ms/
// claim: confirmed /^total\s+(\S+) ms/
#include <cstdio>

constexpr int kPoints = 1 << 23, kClusters = 128;

__global__ void assign(int* label, float spacing) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, nearest = 0;
  float x = (i * 2654435761u >> 8) / 131072.f, best = 1e30f;
  for (int c = 0; c < kClusters; ++c) {
    float d = fabsf(x - c * spacing);
    if (d < best) best = d, nearest = c;
  }
  label[i] = nearest;
}

__global__ void count(const int* label, int* members) {
  atomicAdd(&members[label[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}

int main() {
  int *label, *members;
  cudaMalloc(&label, kPoints * sizeof(int));
  cudaMalloc(&members, kClusters * sizeof(int));
  cudaMemset(members, 0, kClusters * sizeof(int));
  assign<<<kPoints / 256, 256>>>(label, 1.f);
  count<<<kPoints / 256, 256>>>(label, members);
  cudaDeviceSynchronize();

  cudaEvent_t mark[3];
  for (auto& e : mark) cudaEventCreate(&e);
  float spent[2] = {};
  for (int round = 0; round < 10; ++round) {
    cudaEventRecord(mark[0]);
    assign<<<kPoints / 256, 256>>>(label, 1.f + 0.01f * round);
    cudaEventRecord(mark[1]);
    count<<<kPoints / 256, 256>>>(label, members);
    cudaEventRecord(mark[2]);
    cudaEventSynchronize(mark[2]);
    for (int p = 0; p < 2; ++p) {
      float ms;
      cudaEventElapsedTime(&ms, mark[p], mark[p + 1]);
      spent[p] += ms;
    }
  }
  const float total = spent[0] + spent[1];
  printf("assign %8.3f ms  %4.1f%%\n", spent[0], 100 * spent[0] / total);
  printf("count  %8.3f ms  %4.1f%%\n", spent[1], 100 * spent[1] / total);
  printf("total  %8.3f ms\n", total);
}
