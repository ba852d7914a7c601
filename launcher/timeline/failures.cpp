#include "launcher/timeline/failures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "trace/cuda_status.h"
#include "trace/library_code.h"
#include "trace/opencl_status.h"

namespace gputrace {

bool is_a_library_probing(const Failure& failure) {
  if (failure.kind != Failure::Kind::unloadable) return false;
  const Frames frames = failure.stack->frames();
  const auto caller = std::ranges::find(frames, false, &Location::is_cuda_runtime);
  if (caller == frames.end() || caller->is_user_code()) return false;
  // The runtime loads a kernel to launch it, or to answer a question about it.
  if (caller != frames.begin() && !trace::starts_with_any(*std::prev(caller)->function,
                                                          std::array{"cudaFunc", "cudaOccupancy"}))
    return false;
  return caller->module != failure.stack->site().module ||
         trace::is_library_module(*caller->module);
}

bool spoils_timers(const Failure& failure) {
  return failure.kind != Failure::Kind::unbuilt && !is_a_library_probing(failure);
}

bool silences_launches(const Failure& failure) {
  if (failure.kind != Failure::Kind::unloadable || is_a_library_probing(failure)) return false;
  // In a stripped program the static runtime has no names.
  const Location& caller = failure.stack->frames().front();
  return !caller.is_user_code() || caller.function.empty();
}

std::string status_name(int status) {
  const std::string_view name =
      status < 0 ? trace::opencl_status::name_of(status) : trace::cuda_status::find(status).name;
  return name.empty() ? fmt::format("error {}", status) : std::string(name);
}

}  // namespace gputrace
