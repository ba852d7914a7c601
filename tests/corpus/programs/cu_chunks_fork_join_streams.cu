// Pipelines copies and kernels over four streams, which all join the stream that holds the timer.
// claim: confirmed /^Overlapped pipeline \(ms\): (\S+)/
#include <cstdio>

__global__ void soften(float* v) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  v[i] = log1pf(expf(-v[i]));
}

int main() {
  constexpr int lanes = 4, chunk = 1 << 22;
  constexpr size_t bytes = chunk * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, lanes * bytes);
  cudaMalloc(&device, lanes * bytes);
  for (int i = 0; i < lanes * chunk; ++i) host[i] = i % 5;
  cudaStream_t control, lane[lanes];
  cudaEvent_t start, stop, joined[lanes];
  cudaStreamCreateWithFlags(&control, cudaStreamNonBlocking);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  for (int s = 0; s < lanes; ++s) {
    cudaStreamCreateWithFlags(&lane[s], cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&joined[s], cudaEventDisableTiming);
  }
  auto process = [&](int s) {
    cudaMemcpyAsync(device + s * chunk, host + s * chunk, bytes, cudaMemcpyHostToDevice, lane[s]);
    soften<<<chunk / 256, 256, 0, lane[s]>>>(device + s * chunk);
    cudaMemcpyAsync(host + s * chunk, device + s * chunk, bytes, cudaMemcpyDeviceToHost, lane[s]);
  };
  for (int s = 0; s < lanes; ++s) process(s);
  cudaDeviceSynchronize();

  cudaEventRecord(start, control);
  for (int s = 0; s < lanes; ++s) {
    cudaStreamWaitEvent(lane[s], start);
    process(s);
    cudaEventRecord(joined[s], lane[s]);
    cudaStreamWaitEvent(control, joined[s]);
  }
  cudaEventRecord(stop, control);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  printf("Overlapped pipeline (ms): %f\nSample output: %f\n", ms, host[1]);
}
