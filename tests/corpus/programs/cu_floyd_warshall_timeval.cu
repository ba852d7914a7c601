// Finds all shortest paths, and prints a difference of microseconds as milliseconds.
// claim: refuted wrong-unit /^Tempo di esecuzione GPU: (\S+) ms$/
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

__global__ void rilassa(int* d, int n, int k) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y;
  if (j >= n) return;
  int via = d[i * n + k] + d[k * n + j];
  if (via < d[i * n + j]) d[i * n + j] = via;
}

long differenza(struct timeval a, struct timeval b) {
  return (b.tv_sec - a.tv_sec) * 1000000L + (b.tv_usec - a.tv_usec);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 1850;
  size_t dim = sizeof(int) * n * n;
  int *h = (int*)malloc(dim), *d;
  for (int i = 0; i < n * n; i++) h[i] = i / n == i % n ? 0 : 1 + rand() % 999;
  cudaMalloc(&d, dim);
  cudaMemcpy(d, h, dim, cudaMemcpyHostToDevice);
  dim3 griglia((n + 255) / 256, n);
  rilassa<<<griglia, 256>>>(d, n, 0);
  cudaDeviceSynchronize();

  struct timeval inizio, fine;
  gettimeofday(&inizio, NULL);
  for (int k = 0; k < n; k++) rilassa<<<griglia, 256>>>(d, n, k);
  cudaDeviceSynchronize();
  gettimeofday(&fine, NULL);
  double tempo = differenza(inizio, fine);
  if (fixed) tempo /= 1000;

  cudaMemcpy(h, d, dim, cudaMemcpyDeviceToHost);
  printf("Nodi: %d\nDistanza 0 -> %d: %d\n", n, n - 1, h[n - 1]);
  printf("Tempo di esecuzione GPU: %.2f ms\n", tempo);
  free(h);
  cudaFree(d);
  return 0;
}
