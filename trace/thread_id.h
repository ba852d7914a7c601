#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace gputrace::trace {

/// glibc has gettid only from 2.30 on.
inline std::uint32_t this_thread_id() { return static_cast<std::uint32_t>(syscall(SYS_gettid)); }

}  // namespace gputrace::trace
