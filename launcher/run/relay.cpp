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
#include <climits>
#include <csignal>
#include <utility>

#include "launcher/run/pseudo_terminal.h"
#include "launcher/run/spool.h"
#include "launcher/run/terminal_link.h"
#include "launcher/support/close_from.h"
#include "launcher/support/descriptor.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} * 1024;
/// More than a pipe can hold, so a background child that never pauses cannot hold up the report.
constexpr std::size_t most_to_catch_up = std::size_t{2} << 20U;
/// How soon a change of the terminal's size or modes is noticed while nothing is printed.
constexpr int terminal_check_ms = 50;
/// How stale the spool may be for a report on a run that is still going.
constexpr int save_period_ms = 1000;

void close_all_but(std::array<int, 4> kept) {
  std::ranges::sort(kept);
  unsigned first = 0;
  for (const int descriptor : kept) {
    if (descriptor < 0) continue;
    for (; std::cmp_less(first, descriptor); ++first) close(static_cast<int>(first));
    ++first;
  }
  close_from(static_cast<int>(first));
}

/// A pipe keeps a write of up to PIPE_BUF bytes in one piece, whoever else writes to it. So the
/// writes are no longer than that, and end where lines do.
bool write_by_lines(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t end = bytes.size() > PIPE_BUF ? bytes.substr(0, PIPE_BUF).rfind('\n') : npos;
    if (end == npos && bytes.size() > PIPE_BUF) end = bytes.find('\n');
    const std::size_t size = end == npos ? bytes.size() : end + 1;
    if (!write_all(descriptor, bytes.substr(0, size))) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

class RelayProcess {
 public:
  explicit RelayProcess(const std::filesystem::path& spool_file) : spool_(spool_file) {}

  int source = -1;
  int destination = -1;
  int control = -1;
  /// Where the program's processes ask for their output to be passed on.
  int listener = -1;
  std::optional<PseudoTerminal> terminal;

  [[noreturn]] void run() {
    // Signals for the job are the program's business. The relay ends when its writers have.
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_NAME, "gputrace-relay");
    close_all_but({source, destination, control, listener});
    fcntl(source, F_SETFL, O_NONBLOCK);
    while (source >= 0 || control >= 0) {
      std::array<pollfd, 4> watched{
          {{source, POLLIN, 0}, {control, POLLIN, 0}, {destination, 0, 0}, {listener, POLLIN, 0}}};
      const int patience_ms = terminal && source >= 0 ? terminal_check_ms : save_period_ms;
      poll(watched.data(), watched.size(), held_.empty() ? patience_ms : 0);
      pass_on();
      save_now_and_then();
      if (watched[2].revents != 0) stop();
      if (watched[1].revents != 0) answer();
      if (watched[3].revents != 0) answer_program();
    }
    _exit(0);
  }

 private:
  /// Returns how much there was.
  std::size_t pass_on() {
    if (source < 0) return 0;
    // Read until the source is empty, so that the data ends where one of the program's writes did.
    std::size_t size = 0;
    ssize_t last = 1;
    while (last > 0 && size < buffer_.size()) {
      last = read(source, &buffer_[size], buffer_.size() - size);
      size += static_cast<std::size_t>(std::max<ssize_t>(last, 0));
    }
    const bool has_ended = last == 0 || (last < 0 && errno != EAGAIN);
    bytes_.assign(buffer_.data(), size);
    if (terminal) {
      // What was read just now was written under the modes from before any change.
      if (size > 0) terminal->restore(bytes_);
      terminal->keep_in_step();
    }
    bytes_.insert(0, std::exchange(held_, {}));
    if (const std::size_t end = bytes_.rfind('\n'); size == buffer_.size() && end != npos) {
      held_ = bytes_.substr(end + 1);
      bytes_.erase(end + 1);
    }
    if (!write_by_lines(destination, bytes_) || has_ended) stop();
    if (control >= 0) spool_.add(bytes_);
    has_news_ = has_news_ || !bytes_.empty();
    return size;
  }

  void pass_on_all() {
    std::size_t total = 0;
    for (std::size_t size = 1; size > 0 && total < most_to_catch_up; total += size)
      size = pass_on();
  }

  /// With the source closed, the program's next write fails as it would have on the destination.
  void stop() {
    if (source < 0) return;
    held_.clear();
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
      pass_on_all();
      spool_.finish();
    }
    close(std::exchange(control, -1));
  }

  void answer_program() {
    const int caller = accept(listener, nullptr, nullptr);
    pass_on_all();
    close(caller);
  }

  std::array<char, chunk_size> buffer_{};
  std::string bytes_;
  /// The start of a line whose rest did not fit in the buffer.
  std::string held_;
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
    process.listener = publish_terminal(*process.terminal, spool_file.parent_path());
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
  close(process.listener);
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
