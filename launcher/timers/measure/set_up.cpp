#include "launcher/timers/measure/set_up.h"

#include <algorithm>
#include <regex>

namespace gputrace {
namespace {

enum class Cause : std::uint8_t { other, library, compiler };

Cause cause_of(const Stack& stack) {
  static const std::regex makes_handle(
      "(cublas|cudnn|cusparse|cusolver|curand|cutensor|cufft|nccl)\\w*(Create|Plan|CommInit)");
  static const std::regex compiles(
      "-packages/(triton|cupy|numba|jax|warp)|/torchinductor_|/\\.triton/");
  for (const Location& frame : stack.frames()) {
    if (frame.is_user_code) break;
    if (std::regex_search(frame.function.substr(0, 60), makes_handle,
                          std::regex_constants::match_continuous))
      return Cause::library;
  }
  // The runtime and the vendor's libraries load code that was compiled long ago.
  const Location& caller = stack.frames().front();
  return !caller.is_cuda_runtime && std::regex_search(caller.module, compiles) ? Cause::compiler
                                                                               : Cause::other;
}

}  // namespace

SetUp find_set_up(std::span<const Overhead* const> overheads, const Sweep::Source& launches) {
  SetUp found;
  std::unordered_map<const Stack*, Cause> causes;
  const Overhead* previous = nullptr;
  Sweep::Span launch = launches();
  Nanos last_return = 0;
  const auto last_launch_before = [&](Nanos time) {
    for (; launch.begin < time; launch = launches())
      last_return = std::max(last_return, launch.end);
    return std::min(last_return, time);
  };
  for (const Overhead* overhead : overheads) {
    const auto [cause, is_new] = causes.try_emplace(overhead->stack);
    if (is_new) cause->second = cause_of(*overhead->stack);

    if (cause->second == Cause::library) {
      const bool goes_on = previous != nullptr && causes[previous->stack] == Cause::library &&
                           previous->stack->site().key() == overhead->stack->site().key() &&
                           last_launch_before(overhead->begin) <= previous->end;
      found.libraries.push_back({goes_on ? previous->begin : overhead->begin, overhead->end});
    } else if (cause->second == Cause::compiler && (overhead->kind == trace::OverheadKind::module ||
                                                    overhead->kind == trace::OverheadKind::jit)) {
      found.presumed_jit.push_back(
          {std::max(previous != nullptr ? previous->end : 0, last_launch_before(overhead->begin)),
           overhead->begin});
    }
    previous = overhead;
  }
  return found;
}

}  // namespace gputrace
