// The GPU is slower than a CPU would be. Each small segment gets its own allocation, its own copies
// and its own launch, and those cost far more than its work.
//
//   launch_bound [each | allocate-once | fixed] [segments]
//
// `allocate-once` moves the allocation out of the loop, and `fixed` handles all segments at once.
#include <chrono>
#include <string_view>
#include <vector>

#include "sample.cuh"

constexpr size_t segment_length = 4096;

static __global__ void scale(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

static void process(float* host, float* device, size_t length) {
  cudaMemcpy(device, host, length * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<length / block_size, block_size>>>(device);
  cudaMemcpy(host, device, length * sizeof(float), cudaMemcpyDeviceToHost);
}

static void allocate_and_process(float* host, size_t length) {
  float* device = nullptr;
  cudaMalloc(&device, length * sizeof(float));
  process(host, device, length);
  cudaFree(device);
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "each";
  const size_t segments = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 1000;
  std::vector<float> values((segments + 1) * segment_length, 1);
  allocate_and_process(values.data(), segment_length);
  exit_on_error();

  const auto start = std::chrono::steady_clock::now();
  if (mode == "fixed") {
    allocate_and_process(values.data(), segments * segment_length);
  } else if (mode == "allocate-once") {
    float* device = nullptr;
    cudaMalloc(&device, segment_length * sizeof(float));
    for (size_t i = 0; i < segments; ++i)
      process(&values[i * segment_length], device, segment_length);
    cudaFree(device);
  } else {
    for (size_t i = 0; i < segments; ++i)
      allocate_and_process(&values[i * segment_length], segment_length);
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%.5f ms\n", time.count());
}
