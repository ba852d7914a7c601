#pragma once

#include <cstdint>

#include "libinterpose/machine/machine.h"

namespace gputrace::interpose {

/// A function's state at a call that it has made. Stacks are walked from there.
struct CallSite {
  /// Where the call returns to.
  std::uintptr_t address;
  /// The word just under the function's stack pointer.
  const std::uintptr_t* base;
  std::uintptr_t frame_pointer;
};

/// Takes the callee's frame pointer, and the caller's stack pointer.
inline CallSite call_site_of(const void* frame, const void* stack) {
  const auto* const record = static_cast<const std::uintptr_t*>(frame);
  return {machine::without_signature(record[1]), static_cast<const std::uintptr_t*>(stack) - 1,
          record[0]};
}

}  // namespace gputrace::interpose

/// The call of the enclosing function.
#define GPUTRACE_CALL_SITE() \
  gputrace::interpose::call_site_of(__builtin_frame_address(0), __builtin_dwarf_cfa())
