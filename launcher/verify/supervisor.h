// Runs the program once, in a process group of its own. So one signal reaches all of its processes,
// and the terminal stops it if it asks for input, which could not be given to it again.
#pragma once

#include <csignal>
#include <functional>
#include <stdexcept>

#include "launcher/run/program.h"
#include "launcher/verify/input.h"

namespace gputrace {

struct NeedsTerminal : std::runtime_error {
  NeedsTerminal();
};

/// While it lives, the signals that would end gputrace are held for run().
class Supervisor {
 public:
  /// Starts a child that leads a group, with these descriptors and this signal mask.
  using Start = std::function<pid_t(const Redirections&, const sigset_t&)>;

  Supervisor();
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Calls `now_and_then` in each quiet second. A signal such as Ctrl-C is passed on, and the
  /// program may take as long as it needs to end. The run then counts as ended by that signal.
  /// Throws CannotStart, and once the program has ended, NeedsTerminal.
  Ending run(const Start& start, Redirections redirections, ReplayedInput& input,
             const std::function<void()>& now_and_then) const;

 private:
  /// Returns the signal if it is one that asks the job to end, and otherwise zero.
  [[nodiscard]] int pass_on_signal(pid_t child) const;

  sigset_t inherited_{};
  int signals_ = -1;
};

}  // namespace gputrace
