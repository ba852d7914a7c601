// Keeps the program in the job that gputrace was started as.
//
// A shell makes the first process of a job its leader. That would have been the program, so one
// that makes a group of its own, as `timeout` does, would have stayed in the job. Under gputrace it
// leaves, and gputrace must take the job's signals and the terminal to it.
#pragma once

#include <sys/types.h>

namespace gputrace {

/// Some shells join a pipeline with sockets, which count too.
bool is_pipe(int descriptor);

class Job {
 public:
  /// Call it, and the rest, with SIGTTOU blocked.
  explicit Job(pid_t program);
  /// Takes the terminal back.
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Forwards a signal that the job got to the program's own group, if that has replaced the job's.
  void extend(int signal) const;

  /// Whether lend_terminal() has to be called now and then.
  [[nodiscard]] bool can_lend_terminal() const { return terminal_ >= 0; }
  /// If the job is in the foreground, makes the program's own group the foreground group.
  void lend_terminal();

 private:
  [[nodiscard]] bool has_moved() const;

  pid_t program_;
  int terminal_ = -1;
  bool has_lent_ = false;
};

}  // namespace gputrace
