#include "launcher/rules/words.h"

#include <fmt/format.h>

#include "trace/cuda_status.h"

namespace gputrace {
namespace {

constexpr Words runtime_api{
    .wait_for_stop = "cudaEventSynchronize on the stop event",
    .wait_for_all = "cudaDeviceSynchronize()",
    .record_event = "cudaEventRecord",
    .make_stream_wait = "cudaStreamWaitEvent",
    .with_timing = "without cudaEventDisableTiming",
    .check_launch = "check cudaGetLastError() after each launch",
};

constexpr Words driver_api{
    .wait_for_stop = "cuEventSynchronize on the stop event",
    .wait_for_all = "cuCtxSynchronize()",
    .record_event = "cuEventRecord",
    .make_stream_wait = "cuStreamWaitEvent",
    .with_timing = "without CU_EVENT_DISABLE_TIMING",
    .check_launch = "check the result of each launch",
};

}  // namespace

const Words& words_for(const Stack& stack) {
  const Location& caller = stack.frames().front();
  return caller.is_user_code && !caller.function.empty() ? driver_api : runtime_api;
}

std::string status_name(int status) {
  const std::string_view name = trace::cuda_status::find(status).name;
  return name.empty() ? fmt::format("error {}", status) : std::string(name);
}

std::string refer_to(const Location& location, const Location& from) {
  if (location.line > 0 && location.file == from.file) return fmt::format("line {}", location.line);
  return location.label();
}

}  // namespace gputrace
