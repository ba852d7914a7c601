// The words in which a finding speaks: those of the API that the program itself uses.
#pragma once

#include <string>
#include <string_view>

#include "launcher/timeline/timeline.h"

namespace gputrace {

struct Words {
  /// Each of these completes "call ...".
  std::string_view wait_for_stop;
  std::string_view wait_for_all;
  std::string_view record_event;
  std::string_view make_stream_wait;
  /// Completes "create it ...".
  std::string_view with_timing;
  /// A whole instruction.
  std::string_view check_launch;
};

const Words& words_for(const Stack& stack);

/// "cudaErrorNotReady", or "error 123".
std::string status_name(int status);

/// "line 42" if it is in the same file as `from`, and otherwise its label.
std::string refer_to(const Location& location, const Location& from);
/// The same for the place that submitted some work, which may be a framework's thread.
std::string refer_to(const Work& work, const Location& from);

/// "4.10 µs", "20.001 ms" or "12.500 s".
std::string duration(double milliseconds);

}  // namespace gputrace
