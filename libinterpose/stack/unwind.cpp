#include "libinterpose/stack/unwind.h"

#include <dlfcn.h>
#include <unwind.h>

namespace gputrace::interpose {
namespace {

struct Walk {
  const std::uintptr_t* first_slot;
  std::span<NativeFrame> frames;
  std::size_t count = 0;
};

/// A function that changes rbp first saves it, among the registers under its return address. A hook
/// always does, and pushes it first.
const std::uintptr_t* find_saved_rbp(const NativeFrame& frame, const NativeFrame* callee) {
  constexpr int saved_registers = 6;
  if (callee == nullptr) return frame.slot[-1] == frame.rbp ? frame.slot - 1 : nullptr;
  if (callee->rbp == frame.rbp) return callee->saved_rbp;
  for (const std::uintptr_t* word = frame.slot - 1;
       word > callee->slot && word >= frame.slot - saved_registers; --word) {
    if (*word == frame.rbp) return word;
  }
  return nullptr;
}

_Unwind_Reason_Code visit(_Unwind_Context* context, void* argument) {
  Walk& walk = *static_cast<Walk*>(argument);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  // The frame address here is the callee's, just above the address that the call pushed.
  const auto* const slot = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1;
  if (walk.count == 0 && slot != walk.first_slot) return _URC_NO_REASON;
  if (address == 0 || interrupted != 0 || *slot != address) return _URC_END_OF_STACK;
  if (walk.count > 0 && slot <= walk.frames[walk.count - 1].slot) return _URC_END_OF_STACK;
  constexpr int rbp = 6;
  NativeFrame& frame = walk.frames[walk.count];
  frame = {slot, _Unwind_GetRegionStart(context), _Unwind_GetGR(context, rbp)};
  frame.saved_rbp = find_saved_rbp(frame, walk.count > 0 ? &frame - 1 : nullptr);
  ++walk.count;
  return walk.count == walk.frames.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

std::span<NativeFrame> unwind(const std::uintptr_t* return_slot, std::span<NativeFrame> frames) {
  Walk walk{return_slot, frames};
  _Unwind_Backtrace(visit, &walk);
  return frames.first(walk.count);
}

const link_map* module_at(std::uintptr_t address) {
  dl_find_object found;
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return nullptr;
  return found.dlfo_link_map;
}

}  // namespace gputrace::interpose
