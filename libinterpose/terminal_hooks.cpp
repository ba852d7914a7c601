// Makes the launcher's stand-in for the terminal act as the terminal itself. The stand-in only
// carries output. Modes, size, name and job control belong to the real one, so these hooks send
// them there. They run in signal handlers and in the child of a vfork, so they keep no state.
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "libinterpose/export.h"
#include "libinterpose/loader/real.h"
#include "libinterpose/process.h"
#include "trace/environment.h"
#include "trace/no_cancellation.h"
#include "trace/terminal.h"

namespace gputrace::interpose {
namespace {

enum class Use : std::uint8_t {
  /// Not a terminal request.
  other,
  asks,
  /// The call must take effect after the output written so far.
  acts,
  sets_modes,
};

constexpr int longest_relay_wait_ms = 1000;

/// Only a run whose output goes to a terminal has anything to do here.
std::atomic<bool> has_stand_in = false;

[[gnu::constructor(102)]] void look_for_stand_in() {
  const trace::NoCancellation guard;
  const int program_errno = errno;
  const int folder = open_in_trace_folder(".", O_PATH);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (folder >= 0 && access(trace::relay_address(folder, stream).sun_path, F_OK) == 0)
      has_stand_in = true;
  }
  close(folder);
  errno = program_errno;
}

/// Returns when what has been written to the stand-ins has reached the terminal.
void wait_for_relays(int folder) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    const sockaddr_un address = trace::relay_address(folder, stream);
    pollfd closed{socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), POLLIN, 0};
    if (connect(closed.fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      poll(&closed, 1, longest_relay_wait_ms);
    close(closed.fd);
  }
}

/// The descriptor that a call about the terminal is to be made on.
class Terminal {
 public:
  Terminal(int descriptor, Use use) : descriptor_(descriptor) {
    if (use != Use::other && has_stand_in) look_up(use);
  }
  ~Terminal() {
    if (real_ >= 0) syscall(SYS_close, real_);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  [[nodiscard]] int descriptor() const { return real_ >= 0 ? real_ : descriptor_; }

 private:
  void look_up(Use use) {
    const trace::NoCancellation guard;
    const int program_errno = errno;
    if (struct stat status{}; fstat(descriptor_, &status) == 0 && S_ISCHR(status.st_mode)) {
      const int folder = open_in_trace_folder(".", O_PATH);
      if (use != Use::asks) wait_for_relays(folder);
      real_ = static_cast<int>(syscall(SYS_openat, folder, trace::terminal_link_name(status).data(),
                                       O_RDWR | O_NOCTTY | O_CLOEXEC));
      close(folder);
    }
    // Pagers and editors read keys from the stderr whose modes they have set, or from a copy of it.
    if (real_ >= 0 && use == Use::sets_modes && descriptor_ != STDOUT_FILENO)
      dup3(real_, descriptor_, fcntl(descriptor_, F_GETFD) == FD_CLOEXEC ? O_CLOEXEC : 0);
    if (real_ >= 0 && use == Use::sets_modes && descriptor_ == STDERR_FILENO) {
      std::array<char, 32> name{};
      std::snprintf(name.data(), name.size(), "%s%d", environment::own_stderr_prefix, getpid());
      leave_marker(name.data());
    }
    errno = program_errno;
  }

  int descriptor_;
  int real_ = -1;
};

/// Requests that are named neither here nor in a hook work on the stand-in.
Use use_of(unsigned long request) {
  switch (static_cast<unsigned>(request)) {
    case TCGETS:
    case TIOCGWINSZ:
    case TIOCGPGRP:
    case TIOCGSID:
      return Use::asks;
    case TIOCSWINSZ:
    case TIOCSPGRP:
    case TCFLSH:
    case TCSBRK:
    case TCXONC:
      return Use::acts;
    case TCSETS:
    case TCSETSW:
    case TCSETSF:
      return Use::sets_modes;
    default:
      return Use::other;
  }
}

}  // namespace

// The first parameter is `descriptor`, and the arguments after `use` are the others.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUTRACE_TERMINAL_HOOK(Result, name, parameters, use, ...)              \
  namespace {                                                                   \
  constinit Real<Result parameters> real_##name(#name);                         \
  [[gnu::constructor(101)]] void find_##name() { real_##name.get(); }           \
  }                                                                             \
  GPUTRACE_HOOK Result hook_##name parameters asm(#name);                       \
  Result hook_##name parameters {                                               \
    const Terminal terminal(descriptor, use);                                   \
    return real_##name.get()(terminal.descriptor() __VA_OPT__(, ) __VA_ARGS__); \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUTRACE_TERMINAL_HOOK(int, tcgetattr, (int descriptor, termios* modes), Use::asks, modes)
GPUTRACE_TERMINAL_HOOK(int, tcsetattr, (int descriptor, int when, const termios* modes),
                       Use::sets_modes, when, modes)
GPUTRACE_TERMINAL_HOOK(pid_t, tcgetpgrp, (int descriptor), Use::asks)
GPUTRACE_TERMINAL_HOOK(int, tcsetpgrp, (int descriptor, pid_t group), Use::acts, group)
GPUTRACE_TERMINAL_HOOK(pid_t, tcgetsid, (int descriptor), Use::asks)
GPUTRACE_TERMINAL_HOOK(int, tcdrain, (int descriptor), Use::acts)
GPUTRACE_TERMINAL_HOOK(int, tcflush, (int descriptor, int queues), Use::acts, queues)
GPUTRACE_TERMINAL_HOOK(int, tcflow, (int descriptor, int action), Use::acts, action)
GPUTRACE_TERMINAL_HOOK(char*, ttyname, (int descriptor), Use::asks)
GPUTRACE_TERMINAL_HOOK(int, ttyname_r, (int descriptor, char* name, std::size_t size), Use::asks,
                       name, size)
// The optional argument is forwarded as an ordinary one, which is how it is passed.
GPUTRACE_TERMINAL_HOOK(int, ioctl, (int descriptor, unsigned long request, void* argument),
                       use_of(request), request, argument)

}  // namespace gputrace::interpose
