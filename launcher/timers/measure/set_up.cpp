#include "launcher/timers/measure/set_up.h"

#include <algorithm>
#include <regex>

namespace gputrace {
namespace {

enum class Cause : std::uint8_t { other, library, compiler };

/// Whether a JIT compiler made this call. The CUDA runtime and vendors' libraries only load
/// precompiled code.
bool is_a_compilers(const Stack& stack) {
  static const std::regex compiles(
      "-packages/(triton|cupy|numba|jax|warp|cuda/(core|bindings))|/torchinductor_|/\\.triton/");
  const Location& caller = stack.frames().front();
  return !caller.is_cuda_runtime() && std::regex_search(*caller.module, compiles);
}

Cause cause_of(const Stack& stack) {
  static const std::regex makes_handle(
      "(cublas|cudnn|cusparse|cusolver|curand|cutensor|cufft|nccl)\\w*(Create|Plan|CommInit)");

  for (const Location& frame : stack.frames()) {
    if (frame.is_user_code()) break;
    if (std::regex_search(frame.function->substr(0, 60), makes_handle,
                          std::regex_constants::match_continuous))
      return Cause::library;
  }
  return is_a_compilers(stack) ? Cause::compiler : Cause::other;
}

}  // namespace

bool NewCodeTest::operator()(const Overhead& overhead) {
  if (overhead.kind == trace::OverheadKind::graph) return true;
  if (overhead.stack == nullptr ||
      (overhead.kind != trace::OverheadKind::module && overhead.kind != trace::OverheadKind::jit))
    return false;
  const auto [shortest, is_new] = shortest_.try_emplace(overhead.stack, never);
  if (is_new) {
    const Frames frames = overhead.stack->frames();
    const auto passes_through = [&](std::string_view part) {
      return std::ranges::any_of(frames, [&](const Location& frame) {
        return frame.module->find(part) != std::string::npos;
      });
    };
    // cuDNN loads code to autotune, but also looks up its kernel at every launch. Count only slow
    // loads.
    if (passes_through("/libcudnn")) shortest->second = 200'000;
    // A program that calls the driver itself may have used NVRTC.
    if (is_a_compilers(*overhead.stack) || frames.front().is_user_code() ||
        passes_through("/torch/_inductor/"))
      shortest->second = 0;
  }
  return overhead.end - overhead.begin >= shortest->second;
}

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
                           previous->stack->site().is_same_line(overhead->stack->site()) &&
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
