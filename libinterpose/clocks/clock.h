// The clock behind the hooks.
#pragma once

#include <ctime>

#include "trace/records.h"

namespace gputrace::interpose {

/// clock_gettime. Until this library's constructors have run it is the system call, because an
/// allocator that reads the clock while it starts cannot be entered again by dlsym.
int real_clock_gettime(clockid_t clock, timespec* time);

constexpr trace::Nanos to_nanoseconds(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

constexpr timespec to_timespec(trace::Nanos time) {
  return {time / 1'000'000'000, time % 1'000'000'000};
}

/// The trace's time.
trace::Nanos now();

}  // namespace gputrace::interpose
