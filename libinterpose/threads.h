// Notes who started each thread, and when, so that a thread's work can be attributed to the timer
// during which the thread was started.
#pragma once

#include <cstdint>

#include "trace/records.h"

namespace gputrace::interpose {

struct ThreadStart {
  std::uint32_t parent = 0;
  /// Zero if it is unknown, or has been written to the trace.
  trace::Nanos time = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadStart own_start;

/// See trace::Thread::lineage.
std::uint64_t own_lineage();

/// Until this is called, threads are started untouched.
void watch_new_threads();

}  // namespace gputrace::interpose
