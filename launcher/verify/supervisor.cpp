#include "launcher/verify/supervisor.h"

#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "launcher/support/child_signal.h"

namespace gputrace {
namespace {

/// A stopped process acts on a signal only once it runs again.
void ask_to_end(pid_t group, int signal) {
  signal_group_of_child(group, signal);
  signal_group_of_child(group, SIGCONT);
}

}  // namespace

NeedsTerminal::NeedsTerminal()
    : std::runtime_error(
          "verify runs the program several times, so it cannot take input from a terminal: pipe "
          "the input in, or add </dev/null") {}

Supervisor::Supervisor() {
  sigset_t held = set_of({SIGCHLD, SIGPIPE, SIGWINCH});
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU}) {
    // As under nohup, an ignored signal stays so.
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held, signal);
  }
  sigprocmask(SIG_BLOCK, &held, &inherited_);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the kernel discards the exit status.
  signals_ = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
}

Supervisor::~Supervisor() {
  const sigset_t broken_pipe = set_of({SIGPIPE});
  const timespec at_once{};
  sigtimedwait(&broken_pipe, nullptr, &at_once);
  close(signals_);
  sigprocmask(SIG_SETMASK, &inherited_, nullptr);
}

int Supervisor::pass_on_signal(pid_t child) const {
  signalfd_siginfo taken{};
  if (read(signals_, &taken, sizeof taken) <= 0) return 0;
  switch (const auto signal = static_cast<int>(taken.ssi_signo)) {
    case SIGHUP:
    case SIGINT:
    case SIGQUIT:
    case SIGTERM:
      ask_to_end(child, signal);
      return signal;
    case SIGTSTP:
      signal_group_of_child(child, SIGSTOP);
      take_default_action(SIGTSTP);
      signal_group_of_child(child, SIGCONT);
      break;
    case SIGWINCH:
      signal_group_of_child(child, signal);
      break;
    case SIGCHLD:
    case SIGPIPE:
      break;
    default:  // As when a scheduler asks for a checkpoint.
      signal_child(child, signal);
  }
  return 0;
}

Ending Supervisor::run(const Start& start, Redirections redirections, ReplayedInput& input,
                       const std::function<void()>& now_and_then) const {
  input.start(redirections);
  const pid_t child = start(redirections, inherited_);
  int interruption = 0;
  bool needs_terminal = false;
  int status = 0;
  while (waitpid(child, &status, WNOHANG | WUNTRACED) == 0 || WIFSTOPPED(status)) {
    // A program that ignores SIGTERM and reads the terminal again would hang, so it is killed.
    if (WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU))
      ask_to_end(child, std::exchange(needs_terminal, true) ? SIGKILL : SIGTERM);
    status = 0;
    std::array<pollfd, 2> watched{{{signals_, POLLIN, 0}, input.awaited()}};
    if (poll(watched.data(), watched.size(), 1000) == 0) now_and_then();
    if (const int signal = watched[0].revents != 0 ? pass_on_signal(child) : 0)
      interruption = signal;
    if (watched[1].revents != 0) input.feed();
  }
  input.stop();
  if (needs_terminal) throw NeedsTerminal();
  if (interruption != 0) return {.signal = interruption};
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)}
                             : Ending{.status = WEXITSTATUS(status)};
}

}  // namespace gputrace
