// The OpenCL functions that the interposer calls for itself. None of them waits.
#pragma once

#include <CL/cl.h>

#include <atomic>

#include "libinterpose/opencl/routing.h"

namespace gputrace::interpose::opencl::runtime {

template <class Function>
class Call {
 public:
  constexpr explicit Call(const char* name) : name_(name) {}

  /// Returns whether it succeeded.
  template <class... Parameters>
  bool operator()(Parameters... parameters) {
    if (address_ == nullptr) address_ = in_loader(name_);
    auto* const function = reinterpret_cast<Function*>(address_.load());
    return function != nullptr && function(parameters...) == CL_SUCCESS;
  }

 private:
  const char* name_;
  std::atomic<void*> address_ = nullptr;
};

inline constinit Call<decltype(clGetDeviceInfo)> device_info("clGetDeviceInfo");
inline constinit Call<decltype(clGetEventInfo)> event_info("clGetEventInfo");
inline constinit Call<decltype(clGetEventProfilingInfo)> profiling_info("clGetEventProfilingInfo");
inline constinit Call<decltype(clGetKernelInfo)> kernel_info("clGetKernelInfo");
inline constinit Call<decltype(clRetainEvent)> retain("clRetainEvent");
inline constinit Call<decltype(clReleaseEvent)> release("clReleaseEvent");

}  // namespace gputrace::interpose::opencl::runtime
