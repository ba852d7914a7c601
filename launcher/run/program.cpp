#include "launcher/run/program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "launcher/run/job.h"
#include "launcher/run/witness.h"
#include "launcher/support/child_signal.h"

namespace gputrace {
namespace {

/// A pipe ends only when everyone has closed it. So gputrace lets go of those that it inherited for
/// the program. It keeps stderr for the report, and stdout unless that has gone to a relay.
void release_inherited_pipes(const Redirections& redirections) {
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int descriptor = std::stoi(entry.path().filename());
    const bool is_kept = descriptor == STDERR_FILENO ||
                         (descriptor == STDOUT_FILENO && !redirections.contains(descriptor));
    if (!is_kept && fcntl(descriptor, F_GETFD) == 0 && is_pipe(descriptor)) dup2(null, descriptor);
  }
  close(null);
}

void discard_pending(const sigset_t& signals) {
  const timespec at_once{};
  while (sigtimedwait(&signals, nullptr, &at_once) > 0) {
  }
}

/// Sees to it that the program gets a signal that gputrace has got, and gets it once.
void pass_on_signal(const siginfo_t& signal, pid_t child, const Job& job, Witness& witness) {
  const int number = signal.si_signo;
  if (number == SIGCHLD || signal.si_pid == getpid()) return;
  if (witness.has_seen(signal)) {
    // If the signal was sent twice, the witness saw only one, so drop gputrace's second copy.
    if (number < SIGRTMIN) discard_pending(set_of({number}));
    job.extend(number);
  } else if (signal.si_code == SI_QUEUE) {
    signal_child(child, number, signal.si_value);
  } else if (signal.si_pid != child && !Witness::is_wake_up(signal)) {
    signal_child(child, number);
  }
}

/// Returns the status from waitpid.
int wait_for_end(pid_t child, const sigset_t& watched, Job& job, Witness& witness,
                 const std::function<void()>& now_and_then) {
  using namespace std::chrono;
  const timespec patience = job.can_lend_terminal() ? timespec{0, 50'000'000} : timespec{1, 0};
  for (auto due = steady_clock::now() + 1s;;) {
    if (int status = 0; waitpid(child, &status, WNOHANG | WUNTRACED) != 0) {
      if (!WIFSTOPPED(status)) return status;
      // The shell takes the terminal back when gputrace stops, so gputrace stops after the program.
      if (witness.wake_with(child) || WSTOPSIG(status) != SIGSTOP)
        take_default_action(WSTOPSIG(status));
    }
    siginfo_t signal{};
    const bool has_come = sigtimedwait(&watched, &signal, &patience) > 0;
    job.lend_terminal();
    if (has_come) {
      pass_on_signal(signal, child, job, witness);
    } else if (steady_clock::now() >= due) {
      due = steady_clock::now() + 1s;
      now_and_then();
    }
  }
}

}  // namespace

Ending run_program(const std::vector<std::string>& command, const Redirections& redirections,
                   const std::function<void()>& now_and_then) {
  Witness witness;
  sigset_t watched;
  sigset_t inherited;
  sigfillset(&watched);
  sigprocmask(SIG_BLOCK, &watched, &inherited);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the kernel discards the exit status.
  const int status = [&] {
    const pid_t child = spawn(command, redirections, inherited);
    Job job(child);
    release_inherited_pipes(redirections);
    return wait_for_end(child, watched, job, witness, now_and_then);
  }();
  // Drop signals that came with the program's end, so that only a later one can prevent the report.
  discard_pending(watched);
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
