// The CUDA status codes that gputrace acts on or explains. The driver and the runtime share them.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace gputrace::trace::cuda_status {

inline constexpr int shutting_down = 4;
inline constexpr int no_device = 100;
inline constexpr int not_ready = 600;

enum class Kind : unsigned char {
  other,
  /// The kernel's code does not suit the device or the driver.
  unloadable,
  /// A kernel went wrong while it ran, and the context runs nothing more.
  fault,
};

struct Status {
  int code;
  std::string_view name;
  Kind kind = Kind::other;
};

inline constexpr auto all = std::to_array<Status>({
    {1, "cudaErrorInvalidValue"},
    {2, "cudaErrorMemoryAllocation"},
    {3, "cudaErrorInitializationError"},
    {34, "cudaErrorStubLibrary"},
    {no_device, "cudaErrorNoDevice"},
    {101, "cudaErrorInvalidDevice"},
    {200, "cudaErrorInvalidKernelImage", Kind::unloadable},
    {201, "cudaErrorDeviceUninitialized"},
    {209, "cudaErrorNoKernelImageForDevice", Kind::unloadable},
    {214, "cudaErrorECCUncorrectable", Kind::fault},
    {218, "cudaErrorInvalidPtx", Kind::unloadable},
    {221, "cudaErrorJitCompilerNotFound", Kind::unloadable},
    {222, "cudaErrorUnsupportedPtxVersion", Kind::unloadable},
    {223, "cudaErrorJitCompilationDisabled", Kind::unloadable},
    {226, "cudaErrorContained", Kind::fault},
    {400, "cudaErrorInvalidResourceHandle"},
    {not_ready, "cudaErrorNotReady"},
    {700, "cudaErrorIllegalAddress", Kind::fault},
    {701, "cudaErrorLaunchOutOfResources"},
    {702, "cudaErrorLaunchTimeout", Kind::fault},
    {709, "cudaErrorContextIsDestroyed"},
    {710, "cudaErrorAssert", Kind::fault},
    {714, "cudaErrorHardwareStackError", Kind::fault},
    {715, "cudaErrorIllegalInstruction", Kind::fault},
    {716, "cudaErrorMisalignedAddress", Kind::fault},
    {717, "cudaErrorInvalidAddressSpace", Kind::fault},
    {718, "cudaErrorInvalidPc", Kind::fault},
    {719, "cudaErrorLaunchFailure", Kind::fault},
    {720, "cudaErrorCooperativeLaunchTooLarge"},
    {721, "cudaErrorTensorMemoryLeak", Kind::fault},
    {803, "cudaErrorSystemDriverMismatch"},
    {804, "cudaErrorCompatNotSupportedOnDevice"},
    {810, "cudaErrorMpsClientTerminated", Kind::fault},
    {900, "cudaErrorStreamCaptureUnsupported"},
    {907, "cudaErrorCapturedEvent"},
    {911, "cudaErrorExternalDevice", Kind::fault},
    {912, "cudaErrorInvalidClusterSize"},
    {999, "cudaErrorUnknown"},
});

/// A code that is not listed has an empty name.
constexpr Status find(int code) {
  const auto* const found = code == 0 ? all.end() : std::ranges::find(all, code, &Status::code);
  return found != all.end() ? *found : Status{code, {}};
}

constexpr bool is_fault(int code) { return find(code).kind == Kind::fault; }
constexpr bool is_unloadable(int code) { return find(code).kind == Kind::unloadable; }

}  // namespace gputrace::trace::cuda_status
