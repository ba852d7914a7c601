// What nvcc declares by itself, for clang-tidy to read CUDA files with any toolkit.
#pragma once
#pragma clang system_header

// clang's own <new> needs these two, before the toolkit defines __device__ as nothing.
#include <stdlib.h>
#define __device__ __attribute__((device))
#include <new>
#undef __device__

#include <cuda_runtime.h>

#undef __global__
#define __global__ __attribute__((global))

extern const __attribute__((device)) uint3 threadIdx, blockIdx;
extern const __attribute__((device)) dim3 blockDim, gridDim;
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                           cudaStream_t stream = 0);
