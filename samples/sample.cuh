// What the samples share: a kernel that takes a few milliseconds, and a warmed-up GPU.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int block_size = 256;
constexpr int block_count = 64;

/// Applies the logistic map to each value, many times over.
[[maybe_unused]] static __global__ void iterate(float* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = values[i] + 0.25F;
  for (int step = 0; step < 1000000; ++step) x = 3.7F * x * (1 - x);
  values[i] = x - 0.25F;
}

inline void exit_on_error() {
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "no usable GPU: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

inline bool wants_fix(int argc, char** argv) {
  return argc > 1 && std::strcmp(argv[1], "fixed") == 0;
}

struct Sample {
  /// Set by the argument `fixed`.
  bool fixed;
  float* values = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;

  Sample(int argc, char** argv) : fixed(wants_fix(argc, argv)) {
    constexpr size_t size = sizeof(float) * block_count * block_size;
    cudaMalloc(&values, size);
    exit_on_error();
    cudaMemset(values, 0, size);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    iterate<<<block_count, block_size>>>(values);
    cudaDeviceSynchronize();
  }
};
