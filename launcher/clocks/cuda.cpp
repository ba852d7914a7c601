// Measures the timers of each CUDA device.
#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <set>

#include "launcher/clocks/kernels.h"
#include "launcher/clocks/survey.h"
#include "launcher/support/library.h"
#include "launcher/support/statistics.h"
#include "launcher/timeline/failures.h"

namespace gputrace::clocks {
namespace {

constexpr int rounds = 200;
/// The probe kernel must outlast a launch call, but be so short that clock rates do not matter.
constexpr std::uint64_t probe_ns = 100'000;

template <class... Arguments>
void call(const Library& driver, const char* name, Arguments... arguments) {
  if (const int status = driver.call(name, arguments...); status != 0) {
    throw std::runtime_error(fmt::format("{} returned {}", name, status_name(status)));
  }
}

template <class Action>
double host_ns(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

template <class Measure>
double median_of(const Measure& measure) {
  std::vector<double> values(rounds);
  std::ranges::generate(values, measure);
  return median(values).value_or(0);
}

/// A device's primary context, with the kernels loaded.
class Gpu {
 public:
  Gpu(const Library& driver, CUdevice device, std::size_t sm_count)
      : driver_(driver), results_(1 + 3 * sm_count) {
    CUcontext context = nullptr;
    call(driver, "cuDevicePrimaryCtxRetain", &context, device);
    call(driver, "cuCtxSetCurrent", context);
    CUmodule module = nullptr;
    call(driver, "cuModuleLoadData", &module, kernels_ptx);
    call(driver, "cuModuleGetFunction", &spin, module, "spin");
    call(driver, "cuModuleGetFunction", &tick, module, "tick");
    call(driver, "cuModuleGetFunction", &meet, module, "meet");
    call(driver, "cuMemAlloc_v2", &memory_, size());
    call(driver, "cuEventCreate", &start_, 0);
    call(driver, "cuEventCreate", &stop_, 0);
  }

  void launch(CUfunction kernel, std::uint64_t number, std::size_t blocks = 1) {
    std::array<void*, 2> parameters{&memory_, &number};
    call(driver_, "cuLaunchKernel", kernel, static_cast<unsigned>(blocks), 1, 1, 1, 1, 1, 0,
         nullptr, parameters.data(), nullptr);
  }
  void wait() const { call(driver_, "cuCtxSynchronize"); }
  void clear() const { call(driver_, "cuMemsetD8_v2", memory_, 0, size()); }

  const std::vector<std::uint64_t>& results() {
    call(driver_, "cuMemcpyDtoH_v2", results_.data(), memory_, size());
    return results_;
  }
  double result(std::size_t index) { return static_cast<double>(results()[index]); }

  template <class Action>
  double event_ns(const Action& action) {
    call(driver_, "cuEventRecord", start_, nullptr);
    action();
    call(driver_, "cuEventRecord", stop_, nullptr);
    call(driver_, "cuEventSynchronize", stop_);
    float ms = 0;
    call(driver_, "cuEventElapsedTime", &ms, start_, stop_);
    return ms * 1e6;
  }

  CUfunction spin = nullptr;
  CUfunction tick = nullptr;
  CUfunction meet = nullptr;

 private:
  [[nodiscard]] std::size_t size() const { return results_.size() * sizeof(std::uint64_t); }

  const Library& driver_;
  std::vector<std::uint64_t> results_;
  CUdeviceptr memory_ = 0;
  CUevent start_ = nullptr;
  CUevent stop_ = nullptr;
};

/// Runs `meet` several times, and keeps the run with the median spread of %globaltimer across SMs.
SmCounters measure_counters(Gpu& gpu, std::size_t sm_count) {
  constexpr std::uint64_t patience_ns = 50'000'000;
  std::array<SmCounters, 9> meetings;
  for (SmCounters& meeting : meetings) {
    gpu.clear();
    gpu.launch(gpu.meet, patience_ns, sm_count);
    const std::vector<std::uint64_t>& results = gpu.results();
    std::vector<SmReading> readings;
    for (std::size_t i = 1; i < results.size(); i += 3)
      readings.push_back({results[i], results[i + 1], results[i + 2]});
    meeting = compare_counters(readings);
  }
  std::ranges::sort(meetings, {}, &SmCounters::global_spread_ns);
  return meetings[meetings.size() / 2];
}

double event_resolution_ns(Gpu& gpu) {
  std::set<double> values;
  for (std::uint64_t i = 0; i < rounds; ++i)
    values.insert(std::round(gpu.event_ns([&] { gpu.launch(gpu.spin, 10 * i); })));
  return smallest_step(values).value_or(*values.begin());
}

CudaDevice measure(const Library& driver, int ordinal) {
  CUdevice handle = 0;
  std::array<char, 256> name{};
  int sm_count = 0;
  call(driver, "cuDeviceGet", &handle, ordinal);
  call(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size()), handle);
  call(driver, "cuDeviceGetAttribute", &sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle);
  CudaDevice device{.name = name.data(), .sm_count = static_cast<std::size_t>(sm_count)};
  Gpu gpu(driver, handle, device.sm_count);

  // The first launch lets the GPU's clock ramp up, and the second is measured.
  for (int i = 0; i < 2; ++i) gpu.launch(gpu.spin, 100'000'000);
  device.cycles_per_second = 1e9 * gpu.result(1) / gpu.result(0);
  const double cycle_read_ns = 1e9 * gpu.result(2) / device.cycles_per_second;
  device.counters = measure_counters(gpu, device.sm_count);
  gpu.launch(gpu.tick, 1000);
  device.global_tick_ns = gpu.result(0);
  device.event_resolution_ns = event_resolution_ns(gpu);
  device.event_floor_ns = median_of([&] { return gpu.event_ns([] {}); });

  const auto probe = [&] { gpu.launch(gpu.spin, probe_ns); };
  const auto wait = [&] { gpu.wait(); };
  const auto beyond_kernel = [&](double measured_ns) { return measured_ns - gpu.result(0); };
  device.launch_ns = median_of([&] {
    wait();
    return host_ns(probe);
  });
  device.wait_ns = median_of([&] {
    probe();
    return beyond_kernel(host_ns(wait));
  });
  const double by_host = median_of([&] {
    return beyond_kernel(host_ns([&] {
      probe();
      wait();
    }));
  });
  const double by_events = median_of([&] { return beyond_kernel(gpu.event_ns(probe)); });
  device.methods = {{"host clock and a wait", by_host},
                    {"event pair", std::max(by_events, device.event_resolution_ns)},
                    {"%globaltimer in the kernel", device.global_tick_ns},
                    {"clock64 on one SM", cycle_read_ns}};
  call(driver, "cuDevicePrimaryCtxRelease_v2", handle);
  return device;
}

}  // namespace

void survey_cuda(Survey& survey) try {
  const Library driver("libcuda.so.1");
  int count = 0;
  call(driver, "cuInit", 0);
  call(driver, "cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      survey.cuda.push_back(measure(driver, ordinal));
    } catch (const std::runtime_error& error) {
      survey.problems.push_back(
          fmt::format("CUDA device {} was not measured: {}.", ordinal, error.what()));
    }
  }
} catch (const std::runtime_error& error) {
  survey.problems.push_back(fmt::format("No CUDA device was measured: {}.", error.what()));
}

}  // namespace gputrace::clocks
