#pragma once

/// Marks a function that takes the place of another library's.
#define GPUTRACE_HOOK extern "C" [[gnu::visibility("default")]]

/// Where the enclosing function's return address is stored. Stacks are walked from there.
#define GPUTRACE_RETURN_SLOT() (static_cast<const std::uintptr_t*>(__builtin_frame_address(0)) + 1)
