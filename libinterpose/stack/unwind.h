// The slow, exact walk of the calling thread's native stack.
#pragma once

#include <span>

#include "libinterpose/stack/call_site.h"

namespace gputrace::interpose {

struct NativeFrame : CallSite {
  std::uintptr_t function;
};

/// Fills `frames`, innermost first, starting at `first`. Stops at a signal frame. Returns the part
/// that was filled.
std::span<NativeFrame> unwind(const CallSite& first, std::span<NativeFrame> frames);

}  // namespace gputrace::interpose
