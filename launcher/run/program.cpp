#include "launcher/run/program.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <set>

namespace gputrace {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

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

pid_t spawn(std::vector<std::string> command, const Redirections& redirections,
            const sigset_t& mask) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::set<int> replacements;
  for (const auto& [descriptor, replacement] : redirections) {
    posix_spawn_file_actions_adddup2(&actions, replacement, descriptor);
    replacements.insert(replacement);
  }
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int replacement : replacements) close(replacement);
  if (error != 0) throw cannot_start(command.front(), error);
  return child;
}

void take_default_action(int signal) {
  const sigset_t only = set_of({signal});
  sigset_t before;
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, &before);
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

bool is_stopped(pid_t child) {
  siginfo_t change{};
  waitid(P_PID, static_cast<id_t>(child), &change, WSTOPPED | WNOHANG | WNOWAIT);
  return change.si_pid == child;
}

/// The terminal signals the whole foreground group, which the program is in. Only its hang-up goes
/// to the session's leader alone.
bool has_reached_program(const siginfo_t& signal, pid_t child) {
  if (signal.si_code != SI_KERNEL) return signal.si_pid == child;
  return signal.si_signo != SIGHUP || getsid(0) != getpid();
}

}  // namespace

Ending run_program(const std::vector<std::string>& command, const Redirections& redirections,
                   const std::function<void()>& now_and_then) {
  const sigset_t watched = set_of({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                   SIGALRM, SIGWINCH, SIGTSTP, SIGCONT});
  sigset_t inherited;
  sigprocmask(SIG_BLOCK, &watched, &inherited);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the kernel discards the exit status.
  const pid_t child = spawn(command, redirections, inherited);

  int status = 0;
  bool is_asked_to_stop = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    // The shell takes the terminal back when gputrace stops, so the program must stop first.
    if (is_asked_to_stop && is_stopped(child)) {
      is_asked_to_stop = false;
      take_default_action(SIGTSTP);
    }
    siginfo_t signal{};
    const timespec second{1, 0};
    const bool has_come = sigtimedwait(&watched, &signal, &second) > 0;
    if (!has_come) now_and_then();
    if (!has_come || signal.si_signo == SIGCHLD) continue;
    if (!has_reached_program(signal, child)) kill(child, signal.si_signo);
    if (signal.si_signo == SIGTSTP) is_asked_to_stop = true;
    if (signal.si_signo == SIGCONT) is_asked_to_stop = false;
  }
  // A signal that came with the program's end must not cost the report. A later one may.
  const timespec at_once{};
  while (sigtimedwait(&watched, nullptr, &at_once) > 0) {
  }
  sigprocmask(SIG_SETMASK, &inherited, nullptr);
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)}
                             : Ending{.status = WEXITSTATUS(status)};
}

void end_like(Ending ending) {
  if (ending.signal == 0) std::exit(ending.status);
  prctl(PR_SET_DUMPABLE, 0);  // A core file of gputrace would replace the program's.
  std::signal(ending.signal, SIG_DFL);
  take_default_action(ending.signal);
  std::exit(128 + ending.signal);
}

}  // namespace gputrace
