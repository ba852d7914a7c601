// Starts the user's program as a shell would, as a child that does not outlive gputrace.
#pragma once

#include <csignal>
#include <functional>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace gputrace {

/// For the program's descriptors, the ones to put in their place.
using Redirections = std::map<int, int>;

struct CannotStart : std::runtime_error {
  CannotStart(const std::string& message, int exit_status)
      : std::runtime_error(message), status(exit_status) {}
  /// 127 for a missing program and 126 for one that cannot be executed, as in a shell.
  int status;
};

enum class ProcessGroup : bool { shared, own };

/// Replaces this process with the program. Returns errno if it cannot.
int execute(std::vector<std::string> command, const sigset_t& mask);

/// Runs `body` in a child. Closes gputrace's own copies of the descriptors that it redirects to.
/// Call it from the main thread. Throws CannotStart.
pid_t start_child(const Redirections& redirections, ProcessGroup group,
                  const std::function<void()>& body);

/// Combines start_child and execute. Returns once the program has started.
pid_t spawn(const std::vector<std::string>& command, const Redirections& redirections,
            const sigset_t& mask, ProcessGroup group = ProcessGroup::shared);

sigset_t set_of(std::initializer_list<int> signals);

/// Raises a signal that may be blocked.
void take_default_action(int signal);

}  // namespace gputrace
