// Runs the user's program as if gputrace were not between it and its parent.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "launcher/run/capture.h"

namespace gputrace {

struct Ending {
  int status = 0;
  /// The signal that ended the process, or zero.
  int signal = 0;
};

struct CannotStart : std::runtime_error {
  CannotStart(const std::string& message, int exit_status)
      : std::runtime_error(message), status(exit_status) {}
  /// 127 for a missing program and 126 for one that cannot be executed, as in a shell.
  int status;
};

/// Passes on signals until the program ends. Closes gputrace's own copies of the descriptors that
/// it redirects to. Calls `now_and_then` in each second without a signal. Throws CannotStart.
Ending run_program(const std::vector<std::string>& command, const Redirections& redirections,
                   const std::function<void()>& now_and_then);

/// Ends gputrace in the same way.
[[noreturn]] void end_like(Ending ending);

}  // namespace gputrace
