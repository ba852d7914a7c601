// Tells a signal that was sent to the whole job from one that was sent to gputrace alone.
//
// The kernel does not say which it was. So a small process stands by in the same group, and
// gputrace asks whether it got the signal too. It is a program of its own, so that `pkill gputrace`
// and `pidof gputrace` do not find it.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>

namespace gputrace {

class Witness {
 public:
  Witness();
  ~Witness() { dismiss(); }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;

  /// Ask once about each signal that gputrace gets. If the witness is gone, only the terminal's
  /// signals count as the job's.
  bool has_seen(const siginfo_t& signal);

  /// Arranges a SIGCONT for gputrace when `stopped` runs again. The next request to the witness
  /// cancels that. False if it cannot be arranged.
  [[nodiscard]] bool wake_with(pid_t stopped) const;

  /// Whether wake_with() has caused the signal.
  static bool is_wake_up(const siginfo_t& signal) {
    return signal.si_signo == SIGCONT && signal.si_code == POLL_IN;
  }

 private:
  void dismiss();

  pid_t process_ = -1;
  int socket_ = -1;
  std::array<int, 2> wake_pipe_{-1, -1};
};

}  // namespace gputrace
