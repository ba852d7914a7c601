// Runs the program once, in a process group of its own. So one signal ends all of its processes,
// and the terminal stops it if it asks for input, which could not be given to it again.
#pragma once

#include <csignal>
#include <functional>
#include <stdexcept>

#include "launcher/run/program.h"
#include "launcher/verify/input.h"

namespace gputrace {

struct Interrupted : std::exception {
  explicit Interrupted(int by) : signal(by) {}
  int signal;
};

struct NeedsTerminal : std::runtime_error {
  NeedsTerminal();
};

/// While it lives, the signals that would end gputrace are held for run().
class Supervisor {
 public:
  Supervisor();
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Calls `now_and_then` in each quiet second. Throws CannotStart, and once the program's
  /// processes are ended, Interrupted or NeedsTerminal.
  Ending run(const std::vector<std::string>& command, Redirections redirections,
             ReplayedInput& input, const std::function<void()>& now_and_then) const;

 private:
  void take_signal(pid_t group) const;

  sigset_t inherited_{};
  int signals_ = -1;
};

}  // namespace gputrace
