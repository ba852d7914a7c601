// Runs the user's program as if gputrace were not between it and its parent.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "launcher/run/spawn.h"

namespace gputrace {

struct Ending {
  int status = 0;
  /// The signal that ended the process, or zero.
  int signal = 0;
};

/// Passes on signals until the program ends, and stops when it stops. Closes gputrace's own copies
/// of the descriptors that it redirects to. Inherited pipes then lead to /dev/null, except stderr,
/// and stdout if it is not redirected. Calls `now_and_then` about once a second. Throws
/// CannotStart.
Ending run_program(const std::vector<std::string>& command, const Redirections& redirections,
                   const std::function<void()>& now_and_then);

/// Ends gputrace in the same way.
[[noreturn]] void end_like(Ending ending);

}  // namespace gputrace
