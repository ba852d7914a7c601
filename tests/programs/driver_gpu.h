// A warmed-up GPU behind the driver API, with a kernel that runs for a given time. It works on the
// fake driver and on a real one.
#pragma once

#include <cuda.h>

#include <array>

inline constexpr const char* spin_ptx = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .entry spin(.param .f64 ms) {
  .reg .f64 wanted;
  .reg .u64 now, end;
  .reg .pred early;
  ld.param.f64 wanted, [ms];
  mul.f64 wanted, wanted, 1000000.0;
  cvt.rzi.u64.f64 end, wanted;
  mov.u64 now, %globaltimer;
  add.u64 end, end, now;
again:
  mov.u64 now, %globaltimer;
  setp.lt.u64 early, now, end;
  @early bra again;
  ret;
})";

struct Gpu {
  CUcontext context = nullptr;
  CUfunction kernel = nullptr;
  CUevent start = nullptr;
  CUevent stop = nullptr;
  /// Non-blocking.
  CUstream side = nullptr;
  CUdeviceptr memory = 0;
  float ms = 0;

  Gpu() {
    if (cuInit(0) != CUDA_SUCCESS) return;
    CUmodule module = nullptr;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    cuModuleLoadData(&module, spin_ptx);
    cuModuleGetFunction(&kernel, module, "spin");
    cuEventCreate(&start, 0);
    cuEventCreate(&stop, 0);
    cuStreamCreate(&side, CU_STREAM_NON_BLOCKING);
    cuMemAlloc(&memory, 64);
    spin(0.01);
    spin(0.01, side);
    cuCtxSynchronize();
  }

  void spin(double length_ms, CUstream stream = nullptr, unsigned threads = 1) const {
    std::array<void*, 1> parameters{&length_ms};
    cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, parameters.data(), nullptr);
  }

  /// Queues a kernel between the two events.
  void timed_spin(double length_ms, CUstream stream = nullptr) const {
    cuEventRecord(start, stream);
    spin(length_ms, stream);
    cuEventRecord(stop, stream);
  }

  CUresult read() { return cuEventElapsedTime(&ms, start, stop); }
};
