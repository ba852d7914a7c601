// Reads hardware counters for one kernel at a time, through CUPTI's range profiler. If they need
// several passes, CUPTI runs the kernel for each, and restores the memory in between.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace gputrace::collector {

class RangeProfiler {
 public:
  /// `library` is CUPTI's dlopen handle. Counters that the device lacks are left out.
  RangeProfiler(void* library, CUcontext context, CUdevice device,
                std::span<const char* const> counters);

  /// Calls `launch` exactly once. Returns the sum of each counter, or nothing after a failure.
  std::map<std::string, double> count(CUcontext context, const std::function<void()>& launch);

  /// The status of the first CUPTI call that failed, or zero. No kernel is counted after a failure.
  [[nodiscard]] int status() const { return status_; }

 private:
  template <class Parameters>
  bool call(const char* function, Parameters& parameters);

  void* library_;
  void* host_ = nullptr;
  std::vector<std::string> metrics_;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> configuration_;
  int status_ = 0;
};

}  // namespace gputrace::collector
