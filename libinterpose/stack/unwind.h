// The slow, exact walk of the calling thread's native stack.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace gputrace::interpose {

struct NativeFrame {
  /// Where on the stack the return address is stored.
  const std::uintptr_t* slot;
  std::uintptr_t function;
  /// What rbp holds in that function.
  std::uintptr_t rbp;
};

/// Fills `frames`, innermost first, starting at the one whose return address is at `return_slot`.
/// Stops at a signal frame. Returns the part that was filled.
std::span<NativeFrame> unwind(const std::uintptr_t* return_slot, std::span<NativeFrame> frames);

/// The executable or library that holds an address, or null. Takes no lock.
const link_map* module_at(std::uintptr_t address);

}  // namespace gputrace::interpose
