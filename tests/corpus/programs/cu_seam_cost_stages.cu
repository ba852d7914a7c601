// Finds the cheapest seam through a grid, and breaks the run down into stages with percentages.
// claim: confirmed /^(\S+) s, .* : (?:COPY TO DEVICE|KERNEL|COPY FROM DEVICE)$/
// claim: confirmed /^(\S+) s$/
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

long long get_time() {
  struct timeval tv;
  gettimeofday(&tv, NULL);
  return tv.tv_sec * 1000000LL + tv.tv_usec;
}

__global__ void descend(const int* above, int* row, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c < cols) row[c] += min(above[c], min(above[max(c - 1, 0)], above[min(c + 1, cols - 1)]));
}

void stage(const char* name, long long us, long long all) {
  printf("%15.12f s, %15.12f %% : %s\n", (float)us / 1000000, (float)us / all * 100, name);
}

int main() {
  const int rows = 24, cols = 3000000;
  const size_t bytes = sizeof(int) * rows * cols;
  int *wall = (int*)malloc(bytes), *gpu;
  for (unsigned i = 0; i < rows * cols; i++) wall[i] = (i * 2654435761u >> 20) % 10;
  cudaMalloc(&gpu, bytes);
  cudaMemcpy(gpu, wall, 2 * cols * sizeof(int), cudaMemcpyHostToDevice);
  descend<<<1, 192>>>(gpu, gpu + cols, cols);
  cudaDeviceSynchronize();
  printf("WG size of kernel = 192, grid = %d X %d\n", rows, cols);

  long long time0 = get_time();
  cudaMemcpy(gpu, wall, bytes, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  long long time1 = get_time();
  for (int r = 1; r < rows; r++)
    descend<<<(cols + 191) / 192, 192>>>(gpu + (r - 1) * cols, gpu + r * cols, cols);
  cudaDeviceSynchronize();
  long long time2 = get_time();
  cudaMemcpy(wall, gpu + (rows - 1) * cols, cols * sizeof(int), cudaMemcpyDeviceToHost);
  long long time3 = get_time();

  int best = wall[0];
  for (int c = 1; c < cols; c++) best = wall[c] < best ? wall[c] : best;
  printf("Cheapest seam: %d\nTime spent in different stages of the application:\n", best);
  stage("COPY TO DEVICE", time1 - time0, time3 - time0);
  stage("KERNEL", time2 - time1, time3 - time0);
  stage("COPY FROM DEVICE", time3 - time2, time3 - time0);
  printf("Total time:\n%.12f s\n", (float)(time3 - time0) / 1000000);
}

// claim: confirmed /(\S+) % : (?:COPY TO DEVICE|KERNEL|COPY FROM DEVICE)$/
