// What gputrace and its signal witness say to each other, over the witness's stdin.
#pragma once

#include <sys/types.h>

namespace gputrace::witness {

inline constexpr const char* program_name = "signal-witness";

/// Only one of the two fields is set.
struct Request {
  /// Did this signal reach the witness? The answer is a Sighting.
  int signal = 0;
  /// This process has stopped, and gputrace is about to. Continue gputrace when it runs again.
  pid_t stopped = 0;
};

struct Sighting {
  /// Zero if it did not come.
  int signal = 0;
  /// As in siginfo_t.
  int code = 0;
  pid_t sender = 0;
};

}  // namespace gputrace::witness
