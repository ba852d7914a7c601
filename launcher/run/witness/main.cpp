// The signal witness of launcher/run/witness.h. It starts with every signal blocked.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "launcher/run/witness/protocol.h"
#include "launcher/support/close_from.h"

namespace gputrace::witness {
namespace {

/// A service manager signals a job's processes one by one, and may come to gputrace first.
constexpr timespec longest_delay{0, 20'000'000};
constexpr int stop_check_ms = 50;
constexpr int forget_period_ms = 1000;

Sighting take(int signal, const timespec& patience) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  siginfo_t found{};
  if (sigtimedwait(&only, &found, &patience) < 0) return {};
  return {signal, found.si_code, found.si_pid};
}

/// A signal that gputrace has not asked about for a whole period did not reach it, and must not be
/// taken for a later one. `earlier` holds those that were pending at the last call.
void forget_unclaimed(sigset_t& earlier) {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&earlier, signal) == 1) take(signal, {});
  }
  sigpending(&earlier);
}

bool is_stopped(pid_t process) {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), "/proc/%d/stat", process);
  const int file = open(text.data(), O_RDONLY);
  const bool is_read = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  const char* const name_end = is_read ? std::strrchr(text.data(), ')') : nullptr;
  return name_end != nullptr && (name_end[2] == 'T' || name_end[2] == 't');
}

void serve() {
  Request request;
  sigset_t unclaimed;
  sigemptyset(&unclaimed);
  while (true) {
    pollfd asked{STDIN_FILENO, POLLIN, 0};
    if (poll(&asked, 1, request.stopped != 0 ? stop_check_ms : forget_period_ms) > 0) {
      if (read(STDIN_FILENO, &request, sizeof request) != sizeof request) return;
      if (request.signal == 0) continue;
      const Sighting sighting = take(request.signal, longest_delay);
      sigdelset(&unclaimed, request.signal);
      if (write(STDIN_FILENO, &sighting, sizeof sighting) < 0) return;
    } else if (request.stopped == 0) {
      forget_unclaimed(unclaimed);
    } else if (!is_stopped(request.stopped)) {
      std::ignore = write(STDOUT_FILENO, "", 1);
    }
  }
}

}  // namespace
}  // namespace gputrace::witness

int main() {
  gputrace::close_from(STDOUT_FILENO + 1);
  gputrace::witness::serve();
}
