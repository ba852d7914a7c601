// The least that times a kernel: the driver loads this, and CUPTI's kernel records are thrown away.
// It shows how much of gputrace's cost is CUPTI's own. With WITH_CALLS set, it also asks for what
// tells which call launched a kernel, and whether that call had to load it.
#include <cupti.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

namespace {

constexpr std::size_t buffer_size = std::size_t{4} << 20U;
alignas(8) std::array<std::array<std::uint8_t, buffer_size>, 8> buffers;
std::atomic<std::size_t> lent = 0;

void lend(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = buffers[lent++ % buffers.size()].data();
  *size = buffer_size;
  *most_records = 0;
}

void discard(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
             std::size_t /*size*/, std::size_t used) {
  std::fill_n(buffer, used, 0);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  // So that no page fault falls in a launch.
  for (auto& buffer : buffers) buffer.fill(0);
  std::uint8_t are_zeroed = 1;
  std::size_t size = sizeof are_zeroed;
  cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &are_zeroed);
  if (cuptiActivityRegisterCallbacks(lend, discard) != CUPTI_SUCCESS ||
      cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)
    std::abort();
  if (std::getenv("WITH_CALLS") != nullptr &&
      (cuptiActivityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, 1) != CUPTI_SUCCESS ||
       cuptiActivityEnable(CUPTI_ACTIVITY_KIND_OVERHEAD) != CUPTI_SUCCESS))
    std::abort();
  return 1;
}
