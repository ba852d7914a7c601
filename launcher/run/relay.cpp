#include "launcher/run/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <utility>

#include "launcher/run/pseudo_terminal.h"
#include "launcher/run/spool.h"
#include "launcher/support/descriptor.h"

namespace gputrace {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} * 1024;
/// More than a pipe can hold, so a background child that never pauses cannot hold up the report.
constexpr std::size_t most_to_catch_up = std::size_t{2} << 20U;
/// How soon a change of the terminal's size or modes is noticed while nothing is printed.
constexpr int terminal_check_ms = 50;
/// How stale the spool may be for a report on a run that is still going.
constexpr int save_period_ms = 1000;

void close_all_but(std::array<int, 3> kept) {
  std::ranges::sort(kept);
  unsigned first = 0;
  for (const int descriptor : kept) {
    for (; std::cmp_less(first, descriptor); ++first) close(static_cast<int>(first));
    ++first;
  }
  closefrom(static_cast<int>(first));
}

class RelayProcess {
 public:
  explicit RelayProcess(const std::filesystem::path& spool_file) : spool_(spool_file) {}

  int source = -1;
  int destination = -1;
  int control = -1;
  std::optional<PseudoTerminal> terminal;

  [[noreturn]] void run() {
    // Signals for the job are the program's business. The relay ends when its writers have.
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_NAME, "gputrace-relay");
    close_all_but({source, destination, control});
    fcntl(source, F_SETFL, O_NONBLOCK);
    while (source >= 0 || control >= 0) {
      std::array<pollfd, 3> watched{
          {{source, POLLIN, 0}, {control, POLLIN, 0}, {destination, 0, 0}}};
      poll(watched.data(), watched.size(),
           terminal && source >= 0 ? terminal_check_ms : save_period_ms);
      pass_on();
      save_now_and_then();
      if (watched[2].revents != 0) stop();
      if (watched[1].revents != 0) answer();
    }
    _exit(0);
  }

 private:
  /// Returns how much there was.
  std::size_t pass_on() {
    if (source < 0) return 0;
    const ssize_t size = read(source, buffer_.data(), buffer_.size());
    const bool has_ended = size == 0 || (size < 0 && errno != EAGAIN);
    bytes_.assign(buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    if (terminal) {
      // What was read just now was written under the modes from before any change.
      if (size > 0) terminal->restore(bytes_);
      terminal->keep_in_step();
    }
    if (!write_all(destination, bytes_) || has_ended) stop();
    if (control >= 0) spool_.add(bytes_);
    has_news_ = has_news_ || !bytes_.empty();
    return static_cast<std::size_t>(std::max<ssize_t>(size, 0));
  }

  /// With the source closed, the program's next write fails as it would have on the destination.
  void stop() {
    if (source < 0) return;
    close(std::exchange(source, -1));
    close(std::exchange(destination, -1));
  }

  void save_now_and_then() {
    const auto now = std::chrono::steady_clock::now();
    if (!has_news_ || control < 0 || now - saved_at_ < std::chrono::milliseconds(save_period_ms))
      return;
    spool_.save();
    saved_at_ = now;
    has_news_ = false;
  }

  void answer() {
    char request = 0;
    if (read(control, &request, 1) == 1) {
      std::size_t total = 0;
      for (std::size_t size = 1; size > 0 && total < most_to_catch_up; total += size)
        size = pass_on();
      spool_.finish();
    }
    close(std::exchange(control, -1));
  }

  std::array<char, chunk_size> buffer_{};
  std::string bytes_;
  Spool spool_;
  bool has_news_ = false;
  std::chrono::steady_clock::time_point saved_at_ = std::chrono::steady_clock::now();
};

}  // namespace

std::optional<Relay> Relay::start(int destination, const std::filesystem::path& spool_file) {
  RelayProcess process(spool_file);
  process.destination = destination;
  std::array<int, 2> ends{-1, -1};
  if (isatty(destination) != 0) {
    process.terminal = PseudoTerminal::like(destination);
    if (!process.terminal) return std::nullopt;
    ends = {process.terminal->reader, process.terminal->writer};
  } else if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return std::nullopt;
  }
  std::array<int, 2> control{-1, -1};
  const pid_t child =
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control.data()) == 0 ? fork() : -1;
  if (child == 0) {
    process.source = ends[0];
    process.control = control[0];
    process.run();
  }
  close(ends[0]);
  close(control[0]);
  if (child > 0) return Relay(ends[1], control[1]);
  close(ends[1]);
  close(control[1]);
  return std::nullopt;
}

void Relay::catch_up() const {
  char request = 0;
  send(control_, &request, 1, MSG_NOSIGNAL);
  while (read(control_, &request, 1) < 0 && errno == EINTR) {
  }
  close(control_);
}

}  // namespace gputrace
