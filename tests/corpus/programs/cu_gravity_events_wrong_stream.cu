// Runs n-body forces on a non-blocking stream, and records its events on the default stream.
// claim: refuted wrong-stream /^32768 bodies: (\S+) ms per step/
#include <cstdio>
#include <vector>

__global__ void forces(const float4* body, float3* accel, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = body[i];
  float3 a = {0, 0, 0};
  for (int j = 0; j < n; ++j) {
    float4 o = body[j];
    float dx = o.x - me.x, dy = o.y - me.y, dz = o.z - me.z;
    float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = o.w * r * r * r;
    a = {a.x + s * dx, a.y + s * dy, a.z + s * dz};
  }
  accel[i] = a;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int n = 32768, steps = 6;
  std::vector<float4> host(n);
  for (int i = 0; i < n; ++i) host[i] = make_float4(i % 32, i / 32 % 32, i / 1024, 1);
  float4* body;
  float3* accel;
  cudaMalloc(&body, n * sizeof(float4));
  cudaMalloc(&accel, n * sizeof(float3));
  cudaStream_t compute;
  cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking);
  cudaMemcpyAsync(body, host.data(), n * sizeof(float4), cudaMemcpyHostToDevice, compute);
  forces<<<n / 128, 128, 0, compute>>>(body, accel, n);
  cudaDeviceSynchronize();

  cudaEvent_t e0, e1;
  cudaEventCreate(&e0);
  cudaEventCreate(&e1);
  cudaEventRecord(e0, fixed ? compute : nullptr);
  for (int s = 0; s < steps; ++s) forces<<<n / 128, 128, 0, compute>>>(body, accel, n);
  cudaEventRecord(e1, fixed ? compute : nullptr);
  cudaDeviceSynchronize();
  float ms;
  cudaEventElapsedTime(&ms, e0, e1);
  printf("%d bodies: %.4f ms per step\n", n, ms / steps);
}
