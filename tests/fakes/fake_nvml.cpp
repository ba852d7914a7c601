// A stand-in for NVML. FAKE_NVML chooses the state of its GPU.
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

bool is_mode(std::string_view mode) {
  const char* const chosen = std::getenv("FAKE_NVML");
  return chosen != nullptr && chosen == mode;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter)
extern "C" {

int nvmlInit_v2() { return is_mode("broken") ? 9 : 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void**) {
  return std::string_view(uuid) == "GPU-00010203-0405-0607-0809-0a0b0c0d0eff" ? 0 : 6;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void*, std::uint64_t* reasons) {
  *reasons = is_mode("hot") ? 0x20 : 0x1;
  if (is_mode("split_and_limited")) *reasons = 0x200;
  return 0;
}

int nvmlDeviceGetMigMode(void*, unsigned* current, unsigned* pending) {
  *current = *pending = is_mode("split_and_limited") ? 1 : 0;
  return 0;
}

int nvmlDeviceGetClockInfo(void*, int, unsigned* mhz) {
  *mhz = 1200;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void*, unsigned* count, void*) {
  *count = is_mode("shared") || is_mode("split_and_limited") ? 3 : 1;
  return 7;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-named-parameter)
