// Tells the report that something could not be written to the trace folder.
#pragma once

#include <alloca.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "trace/environment.h"

namespace gputrace::trace {

/// The disk may be full, and the process out of descriptors. So it renames a marker that is there
/// already, which needs neither. It is safe in a signal handler, and no cancellation point.
[[gnu::noinline]] inline void mark_loss(const char* folder) {
  const std::size_t size = std::strlen(folder) + 16;
  auto* const from = static_cast<char*>(alloca(size));
  auto* const to = static_cast<char*>(alloca(size));
  std::snprintf(from, size, "%s/%s", folder, environment::loaded_marker);
  std::snprintf(to, size, "%s/%s", folder, environment::loss_marker);
  if (syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to) == 0) return;
  if (const long file = syscall(SYS_openat, AT_FDCWD, to, O_CREAT | O_CLOEXEC, 0600); file >= 0)
    syscall(SYS_close, file);
}

}  // namespace gputrace::trace
