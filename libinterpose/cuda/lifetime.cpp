#include "libinterpose/cuda/lifetime.h"

#include <cstdlib>
#include <string>

#include <unistd.h>

#include "libinterpose/clocks/clock.h"
#include "libinterpose/cuda/collector_link.h"
#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/record.h"
#include "libinterpose/cuda/sampler.h"
#include "libinterpose/process.h"
#include "libinterpose/verify/cuda_work.h"
#include "trace/environment.h"

namespace gputrace::interpose::cuda {
namespace {

struct Primary {
  std::atomic<trace::Handle> context;
  std::atomic<int> references;
};

Primary& primary_of(std::uint32_t device) {
  static constinit std::array<Primary, 256> primaries{};
  return primaries[device % primaries.size()];
}

void describe(CUdevice device, Recorder& recorder) {
  std::string text;
  for (const CUdevice_attribute attribute :
       {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
        CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE}) {
    int value = 0;
    driver::device_attribute(&value, attribute, device);
    text += std::to_string(value) + ' ';
  }
  recorder->writer.notice(trace::NoticeKind::device, device, text);
}

/// Tells the launcher which GPU to watch, by the name that NVML knows it under.
void announce(CUdevice device, Recorder& recorder) {
  describe(device, recorder);
  CUuuid uuid{};
  if (!driver::device_uuid(&uuid, device)) return;
  std::string name = std::string(environment::device_prefix) + "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    constexpr std::string_view digits = "0123456789abcdef";
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) name += '-';
    name += {digits[byte / 16], digits[byte % 16]};
  }
  leave_marker((name + '.' + std::to_string(getpid())).c_str());
}

}  // namespace

CUresult start_driver(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = do_overhead(invocation, recorder);
  const trace::Nanos begin = now();
  const KeepDlerror kept;
  static std::atomic<int> last_result = -1;
  if (last_result.exchange(result) != result) {
    recorder->writer.notice(trace::NoticeKind::driver_started, result);
    if (const char* const blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
        blocking != nullptr && *blocking == '1') {
      recorder->writer.notice(trace::NoticeKind::launch_blocking);
    }
    describe_process(recorder->writer);
  }
  if (result == CUDA_SUCCESS) start_collector(recorder);
  write_overhead(OverheadKind::stall, begin, invocation, recorder);
  return result;
}

CUresult retain_primary(const Invocation& invocation, Recorder& recorder) {
  Primary& primary = primary_of(invocation.integer(1));
  if (primary.references == 0) announce(static_cast<CUdevice>(invocation.integer(1)), recorder);
  const CUresult result = do_overhead(invocation, recorder);
  if (result == CUDA_SUCCESS) {
    primary.context = *invocation.pointer<trace::Handle>(0);
    ++primary.references;
  }
  return result;
}

CUresult create_context(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = do_overhead(invocation, recorder);
  if (CUdevice device = 0; result == CUDA_SUCCESS && driver::current_device(&device))
    announce(device, recorder);
  return result;
}

CUresult create_green_context(const Invocation& invocation, Recorder& recorder) {
  static constinit driver::Query<CUcontext*, CUdevice> retain("cuDevicePrimaryCtxRetain");
  static constinit driver::Query<CUdevice> release("cuDevicePrimaryCtxRelease_v2");
  const CUresult result = do_overhead(invocation, recorder);
  const auto device = static_cast<CUdevice>(invocation.integer(2));
  // The green context holds the primary one, so this neither creates nor destroys it.
  CUcontext primary = nullptr;
  if (result != CUDA_SUCCESS || !retain(&primary, device)) return result;
  release(device);
  if (primary_of(invocation.integer(2)).references == 0) announce(device, recorder);
  if (const trace::Handle part = context_of_green(*invocation.pointer<void*>(0)); part != 0) {
    write_fact({.queue = reinterpret_cast<trace::Handle>(primary),
                .object = part,
                .op = trace::Op::nest_context},
               recorder);
  }
  return result;
}

trace::Handle context_of_green(void* green) {
  CUcontext context = nullptr;
  if (green != nullptr) driver::context_of_green(&context, green);
  return reinterpret_cast<trace::Handle>(context);
}

CUresult end_primary(const Invocation& invocation, Recorder& recorder) {
  Primary& primary = primary_of(invocation.integer(0));
  bool ends = primary.references > 0;
  if (ends && invocation.entry.meaning == Meaning::release_primary)
    ends = --primary.references == 0;
  return ends ? destroy_context(invocation, primary.context, recorder) : invocation.run(recorder);
}

CUresult destroy_context(const Invocation& invocation, trace::Handle context, Recorder& recorder) {
  drain_collector();
  verify::cuda_work::forget(context);
  const CUresult result =
      record(invocation, {.object = context, .op = trace::Op::destroy_context}, recorder);
  note_context_end();
  sampler::after_context_end(recorder);
  return result;
}

}  // namespace gputrace::interpose::cuda
