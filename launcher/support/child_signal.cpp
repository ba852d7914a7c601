#include "launcher/support/child_signal.h"

#include <sys/wait.h>

namespace gputrace {
namespace {

bool is_unreaped_child(pid_t process) {
  siginfo_t unused{};
  return process > 1 &&
         waitid(P_PID, static_cast<id_t>(process), &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

void signal_child(pid_t child, int signal) {
  if (is_unreaped_child(child)) kill(child, signal);
}

void signal_child(pid_t child, int signal, sigval value) {
  if (is_unreaped_child(child)) sigqueue(child, signal, value);
}

void signal_group_of_child(pid_t child, int signal) {
  if (is_unreaped_child(child)) killpg(child, signal);
}

}  // namespace gputrace
