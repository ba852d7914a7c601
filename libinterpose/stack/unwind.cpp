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
  walk.frames[walk.count++] = {slot, _Unwind_GetRegionStart(context), _Unwind_GetGR(context, rbp)};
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
