// Timers that are right and mislead, and delays of known length.
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

double now_ms() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

/// The delay is printed in a form that no timer can be matched to.
template <class Action>
void inject(const char* name, const Action& action) {
  timespec start{};
  timespec stop{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &start);
  action();
  clock_gettime(CLOCK_MONOTONIC_RAW, &stop);
  std::printf("%s %ld\n", name,
              (stop.tv_sec - start.tv_sec) * 1'000'000'000 + stop.tv_nsec - start.tv_nsec);
}

/// Long, and new each time, so that the driver's cache cannot hold it.
std::string slow_ptx() {
  std::string ptx = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry long_" +
                    std::to_string(getpid()) +
                    "(.param .u64 p) {\n.reg .u64 a, x;\nld.param.u64 a, [p];\n";
  for (int i = 0; i < 2000; ++i)
    ptx += "ld.volatile.u64 x, [a]; mad.lo.u64 x, x, x, " + std::to_string(i) +
           "; st.volatile.u64 [a], x;\n";
  return ptx + "ret;\n}\n";
}

void run_and_wait(const Gpu& gpu, double ms) {
  gpu.spin(ms);
  cuCtxSynchronize();
}

}  // namespace

SCENARIO(known_delays) {
  const Gpu gpu;
  const std::string ptx = slow_ptx();
  const double start = now_ms();
  inject("sleep", [] { usleep(60'000); });
  inject("allocation", [] {
    std::array<CUdeviceptr, 100> blocks{};
    for (CUdeviceptr& block : blocks) cuMemAlloc(&block, std::size_t{64} << 20U);
    for (const CUdeviceptr block : blocks) cuMemFree(block);
  });
  inject("jit", [&] {
    CUmodule module = nullptr;
    cuModuleLoadData(&module, ptx.c_str());
  });
  run_and_wait(gpu, 30);
  std::printf("took %.4f ms\n", now_ms() - start);
}

SCENARIO(starts_inside_timer) {
  const double start = now_ms();
  const Gpu gpu;
  run_and_wait(gpu, 1);
  std::printf("kernel took %.4f ms\n", now_ms() - start);
}

SCENARIO(allocates_in_loop) {
  const Gpu gpu;
  const double start = now_ms();
  for (int i = 0; i < 100; ++i) {
    CUdeviceptr block = 0;
    cuMemAlloc(&block, std::size_t{64} << 20U);
    gpu.spin(0.002);
    cuMemFree(block);
  }
  std::printf("took %.4f ms\n", now_ms() - start);
}

SCENARIO(runs_for_a_second) {
  Gpu gpu;
  gpu.timed_spin(1000);
  cuEventSynchronize(gpu.stop);
  gpu.read();
}

SCENARIO(in_ranges) {
  Gpu gpu;
  std::printf("depth %d\n", nvtxRangePushA("all"));
  for (int i = 0; i < 3; ++i) {
    nvtxRangePushW(L"st\u00e9p");
    gpu.timed_spin(10);
    cuEventSynchronize(gpu.stop);
    gpu.read();
    nvtxRangePop();
  }
  nvtxEventAttributes_t tail{
      .version = NVTX_VERSION, .size = sizeof tail, .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  tail.message.registered = nvtxDomainRegisterStringA(nullptr, "tail");
  const nvtxRangeId_t id = nvtxDomainRangeStartEx(nullptr, &tail);
  gpu.spin(5);
  nvtxRangePop();
  nvtxRangeEnd(id);
  nvtxRangePop();
  cuCtxSynchronize();
}

SCENARIO(times_nothing) {
  Gpu gpu;
  cuEventRecord(gpu.start, nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  cuEventRecord(gpu.stop, nullptr);
  cuEventSynchronize(gpu.stop);
  gpu.read();
  std::printf("%s: %.6f ms\n", std::getenv("LABEL"), gpu.ms);
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
