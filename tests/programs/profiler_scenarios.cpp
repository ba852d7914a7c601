// A program that records its own kernels with CUPTI.
#include <cupti.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "tests/programs/driver_gpu.h"
#include "tests/programs/scenario.h"

namespace {

constexpr std::size_t buffer_size = 1 << 20;
int kernels = 0;

void register_buffers() {
  cuptiActivityRegisterCallbacks(
      [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
        *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_size));
        std::memset(*buffer, 0xab, buffer_size);
        *size = buffer_size;
        *most_records = 0;
      },
      [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
        for (CUpti_Activity* record = nullptr;
             cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
          if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ++kernels;
        }
        std::free(buffer);
      });
}

void profile_three_kernels(const Gpu& gpu) {
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER);
  for (int i = 0; i < 3; ++i) gpu.spin(1);
  cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  cuptiActivityDisable(CUPTI_ACTIVITY_KIND_DRIVER);
  cuCtxSynchronize();
  cuptiActivityFlushAll(1);
}

void time_one_kernel(Gpu& gpu) {
  gpu.timed_spin(5);
  cuCtxSynchronize();
  gpu.read();
}

}  // namespace

SCENARIO(registers_once) {
  Gpu gpu;
  register_buffers();
  for (int i = 0; i < 2; ++i) {
    profile_three_kernels(gpu);
    time_one_kernel(gpu);
  }
  std::printf("kernels %d\n", kernels);
}

SCENARIO(subscribes_first_and_finalizes) {
  CUpti_SubscriberHandle subscriber = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  if (cuptiSubscribe(&subscriber, ignore, nullptr) != CUPTI_SUCCESS) return;
  Gpu gpu;
  for (int i = 0; i < 2; ++i) {
    register_buffers();
    profile_three_kernels(gpu);
    cuptiFinalize();
    time_one_kernel(gpu);
  }
  std::printf("kernels %d\n", kernels);
}

SCENARIO(uses_second_version) {
  Gpu gpu;
  // Older headers do not declare it.
  auto* const enable = reinterpret_cast<int (*)(void*, CUpti_ActivityKind, void*)>(
      dlsym(RTLD_DEFAULT, "cuptiActivityEnable_v2"));
  int status = 0;
  for (int i = 0; i < 2; ++i) {
    status += enable(nullptr, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, nullptr);
    time_one_kernel(gpu);
  }
  std::printf("status %d\n", status);
}

int main(int argc, char** argv) { return run_scenario(argc, argv); }
