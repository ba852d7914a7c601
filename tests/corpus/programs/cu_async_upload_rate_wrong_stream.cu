// Prints the bandwidth of a pinned upload, with events on the compute stream and not the copy's.
// claim: refuted wrong-stream /^H2D bandwidth \[GB\/s\]: (\S+)/
#include <cstring>
#include <iostream>

struct StreamTimer {
  explicit StreamTimer(cudaStream_t s) : stream(s) {
    cudaEventCreate(&first);
    cudaEventCreate(&last);
  }
  void start() { cudaEventRecord(first, stream); }
  float stop() {
    float ms = 0;
    cudaEventRecord(last, stream);
    cudaEventSynchronize(last);
    cudaEventElapsedTime(&ms, first, last);
    return ms;
  }
  cudaStream_t stream;
  cudaEvent_t first, last;
};

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const size_t bytes = 256 << 20;
  void *host, *device;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&device, bytes);
  std::memset(host, 1, bytes);
  cudaStream_t compute, transfer;
  cudaStreamCreate(&compute);
  cudaStreamCreate(&transfer);
  cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, transfer);
  cudaDeviceSynchronize();

  StreamTimer timer(fixed ? transfer : compute);
  timer.start();
  cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, transfer);
  const float ms = timer.stop();
  std::cout << "Transfer size [MiB]: " << (bytes >> 20) << "\n";
  std::cout << "H2D bandwidth [GB/s]: " << bytes / 1e6 / ms << "\n";
  return cudaDeviceSynchronize() != cudaSuccess;
}
