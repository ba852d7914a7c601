#include "launcher/run/job.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "launcher/support/child_signal.h"

namespace gputrace {
namespace {

bool leads_job() { return getpgrp() == getpid(); }

}  // namespace

bool is_pipe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

Job::Job(pid_t program) : program_(program) {
  // The rest of a pipeline, such as a pager, needs the terminal too.
  if (leads_job() && !is_pipe(STDOUT_FILENO) && !is_pipe(STDERR_FILENO))
    terminal_ = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

Job::~Job() {
  if (has_lent_ && tcgetpgrp(terminal_) == program_) tcsetpgrp(terminal_, getpgrp());
  close(terminal_);
}

void Job::extend(int signal) const {
  if (has_moved()) signal_group_of_child(program_, signal);
}

void Job::lend_terminal() {
  if (!can_lend_terminal() || !has_moved() || tcgetpgrp(terminal_) != getpgrp() ||
      tcsetpgrp(terminal_, program_) != 0)
    return;
  has_lent_ = true;
  // A process that used the terminal too soon has been stopped.
  signal_group_of_child(program_, SIGCONT);
}

bool Job::has_moved() const { return leads_job() && getpgid(program_) == program_; }

}  // namespace gputrace
