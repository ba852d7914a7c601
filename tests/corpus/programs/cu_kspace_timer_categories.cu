// Sums k-space samples for each voxel, and charges the time to categories as it goes.
// claim: confirmed /^Copy\s*: (\S+)$/
// claim: confirmed /^Kernel\s*: (\S+)$/
// claim: confirmed /^Timer Wall Time: (\S+)$/
#include <stdio.h>
#include <sys/time.h>

#include <vector>

enum Category { HOST, COPY, KERNEL };
static unsigned long long spent[3], last;
static Category current = HOST;

static unsigned long long usec() {
  timeval tv;
  gettimeofday(&tv, 0);
  return tv.tv_sec * 1000000ull + tv.tv_usec;
}

static void switch_to(Category next) {
  if (current != HOST) cudaDeviceSynchronize();
  unsigned long long t = usec();
  spent[current] += t - last;
  last = t;
  current = next;
}

__global__ void compute_q(const float4* k, int numK, float2* q) {
  int v = blockIdx.x * 256 + threadIdx.x;
  float x = v % 128, y = v / 128 % 128, z = v / 16384, re = 0, im = 0;
  for (int i = 0; i < numK; i++) {
    float arg = 6.2831853f * (k[i].x * x + k[i].y * y + k[i].z * z);
    re += k[i].w * __cosf(arg);
    im += k[i].w * __sinf(arg);
  }
  q[v] = make_float2(re, im);
}

int main() {
  const int numX = 128 * 128 * 128, numK = 2731;
  std::vector<float4> k(numK);
  std::vector<float2> q(numX);
  float4* k_d;
  float2* q_d;
  cudaMalloc(&k_d, 16 * numK);
  cudaMalloc(&q_d, 8 * numX);
  compute_q<<<numX / 256, 256>>>(k_d, 0, q_d);
  cudaMemcpy(q.data(), q_d, 8 * numX, cudaMemcpyDeviceToHost);
  printf("%d pixels in output; %d samples in trajectory\n", numX, numK);

  unsigned long long wall = last = usec();
  for (int i = 0; i < numK; i++) k[i] = {cosf(i) / 99, sinf(i) / 99, i * 1e-6f, 1.f / (1 + i)};
  switch_to(COPY);
  cudaMemcpy(k_d, k.data(), 16 * numK, cudaMemcpyHostToDevice);
  switch_to(KERNEL);
  compute_q<<<numX / 256, 256>>>(k_d, numK, q_d);
  switch_to(COPY);
  cudaMemcpy(q.data(), q_d, 8 * numX, cudaMemcpyDeviceToHost);
  switch_to(HOST);
  const char* names[] = {"Host", "Copy", "Kernel"};
  for (int c = 0; c < 3; c++) printf("%-10s: %f\n", names[c], spent[c] / 1e6);
  printf("Timer Wall Time: %f\n", (last - wall) / 1e6);
}
