// What `gputrace verify` must wait for on a real GPU.
#include <cuda.h>

#include <chrono>

#include "tests/programs/scenario.h"

static __global__ void spin(long long nanoseconds) {
  long long start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (long long now = start; now - start < nanoseconds;)
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

template <class Function>
static Function* from_driver(const char* name) {
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion(name, &function, CUDART_VERSION, cudaEnableDefault);
  return reinterpret_cast<Function*>(function);
}

SCENARIO(other_context) {
  spin<<<1, 1>>>(1);
  cudaDeviceSynchronize();
  CUcontext primary = nullptr;
  CUcontext other = nullptr;
  auto* const set_current = from_driver<CUresult(CUcontext)>("cuCtxSetCurrent");
  from_driver<CUresult(CUcontext*)>("cuCtxGetCurrent")(&primary);
  from_driver<decltype(cuCtxCreate)>("cuCtxCreate")(&other, nullptr, 0, 0);
  set_current(primary);

  const auto start = std::chrono::steady_clock::now();
  spin<<<1, 1>>>(40'000'000);
  set_current(other);
  const std::chrono::duration<double, std::milli> length = std::chrono::steady_clock::now() - start;
  std::printf("took %.4f ms\n", length.count());
  set_current(primary);
  cudaDeviceSynchronize();
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
