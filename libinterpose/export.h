#pragma once

/// Marks a function that takes the place of another library's.
#define GPUTRACE_HOOK extern "C" [[gnu::visibility("default")]]
