#include "launcher/run/spawn.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <set>
#include <tuple>

namespace gputrace {
namespace {

CannotStart cannot_start(const std::string& program, int error) {
  if (error != ENOENT && error != ENOTDIR) {
    return {fmt::format("cannot execute {}: {}", program, std::strerror(error)), 126};
  }
  const bool is_path = program.find('/') != std::string::npos;
  if (access(program.c_str(), F_OK) != 0) {
    return {fmt::format("{}: {}", program, is_path ? "no such file" : "command not found"), 127};
  }
  if (is_path) return {fmt::format("cannot execute {}: its interpreter is missing", program), 126};
  return {fmt::format("{0}: command not found; did you mean ./{0}?", program), 127};
}

/// Whether the file's first line has a zero byte. A shell does not take such a file for a script.
bool is_binary(const std::string& path) {
  std::string start(80, '\n');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find('\0') < start.find('\n');
}

}  // namespace

int execute(std::vector<std::string> command, const sigset_t& mask) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  // execvp hands any file that the kernel refuses to sh, which suits a script without "#!".
  const bool may_be_script = command[0].find('/') == std::string::npos || !is_binary(command[0]);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  (may_be_script ? execvp : execv)(arguments[0], arguments.data());
  return errno;
}

pid_t start_child(const Redirections& redirections, ProcessGroup group,
                  const std::function<void()>& body) {
  const pid_t launcher = getpid();
  const pid_t child = fork();
  const int error = errno;
  // Parent and child both call setpgid, so that the group exists whichever runs first.
  if (group == ProcessGroup::own && child >= 0) setpgid(child, child);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launcher) _exit(1);
    for (const auto& [descriptor, replacement] : redirections) dup2(replacement, descriptor);
  }
  std::set<int> replacements;
  for (const auto& [descriptor, replacement] : redirections) replacements.insert(replacement);
  for (const int replacement : replacements) close(replacement);
  if (child < 0) throw CannotStart(fmt::format("cannot fork: {}", std::strerror(error)), 126);
  if (child > 0) return child;
  body();
  _exit(1);
}

pid_t spawn(const std::vector<std::string>& command, const Redirections& redirections,
            const sigset_t& mask, ProcessGroup group) {
  std::array<int, 2> failure{-1, -1};
  if (pipe2(failure.data(), O_CLOEXEC) != 0) throw cannot_start(command.front(), errno);
  const pid_t child = start_child(redirections, group, [&] {
    const int error = execute(command, mask);
    std::ignore = write(failure[1], &error, sizeof error);
  });
  close(failure[1]);
  int error = 0;
  if (read(failure[0], &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  close(failure[0]);
  if (error != 0) throw cannot_start(command.front(), error);
  return child;
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void take_default_action(int signal) {
  const sigset_t only = set_of({signal});
  sigset_t before;
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, &before);
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace gputrace
