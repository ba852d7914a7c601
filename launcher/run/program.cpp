#include "launcher/run/program.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace gputrace {
namespace {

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
