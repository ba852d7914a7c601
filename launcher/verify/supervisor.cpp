#include "launcher/verify/supervisor.h"

#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <thread>

namespace gputrace {
namespace {

using namespace std::chrono_literals;

/// The program gets a moment to tidy up, and to end what it has started in other groups.
void end_group(pid_t group, int signal) {
  killpg(group, signal);
  killpg(group, SIGCONT);
  for (auto waited = 0ms; waited < 300ms && waitpid(group, nullptr, WNOHANG) == 0; waited += 5ms)
    std::this_thread::sleep_for(5ms);
  killpg(group, SIGKILL);
  waitpid(group, nullptr, 0);
}

}  // namespace

NeedsTerminal::NeedsTerminal()
    : std::runtime_error(
          "verify runs the program several times, so it cannot take input from a terminal: pipe "
          "the input in, or add </dev/null") {}

Supervisor::Supervisor() {
  sigset_t held = set_of({SIGCHLD, SIGPIPE, SIGWINCH});
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP}) {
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

void Supervisor::take_signal(pid_t group) const {
  signalfd_siginfo taken{};
  if (read(signals_, &taken, sizeof taken) <= 0) return;
  const auto signal = static_cast<int>(taken.ssi_signo);
  if (signal == SIGTSTP) {
    killpg(group, SIGSTOP);
    take_default_action(SIGTSTP);
    killpg(group, SIGCONT);
  } else if (signal == SIGWINCH) {
    killpg(group, signal);
  } else if (signal != SIGCHLD && signal != SIGPIPE) {
    throw Interrupted(signal);
  }
}

Ending Supervisor::run(const std::vector<std::string>& command, Redirections redirections,
                       ReplayedInput& input, const std::function<void()>& now_and_then) const {
  input.start(redirections);
  const pid_t child = spawn(command, redirections, inherited_, ProcessGroup::own);
  int status = 0;
  try {
    while (waitpid(child, &status, WNOHANG | WUNTRACED) == 0 || WIFSTOPPED(status)) {
      if (WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU))
        throw NeedsTerminal();
      std::array<pollfd, 2> watched{{{signals_, POLLIN, 0}, input.awaited()}};
      if (poll(watched.data(), watched.size(), 1000) == 0) now_and_then();
      if (watched[0].revents != 0) take_signal(child);
      if (watched[1].revents != 0) input.feed();
    }
  } catch (const std::exception& cause) {
    const auto* const interrupted = dynamic_cast<const Interrupted*>(&cause);
    end_group(child, interrupted != nullptr ? interrupted->signal : SIGTERM);
    throw;
  }
  input.stop();
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)}
                             : Ending{.status = WEXITSTATUS(status)};
}

}  // namespace gputrace
