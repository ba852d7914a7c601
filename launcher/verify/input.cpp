#include "launcher/verify/input.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <system_error>
#include <utility>

#include "launcher/support/descriptor.h"

namespace gputrace {
namespace {

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  return ends;
}

std::string read_piece(int descriptor, ssize_t size) {
  std::string bytes(static_cast<std::size_t>(std::max<ssize_t>(size, 0)), '\0');
  if (size > 0) size = read(descriptor, bytes.data(), bytes.size());
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return bytes;
}

}  // namespace

ReplayedInput::ReplayedInput(const std::filesystem::path& copy) {
  struct stat status{};
  fstat(STDIN_FILENO, &status);
  is_a_socket_ = S_ISSOCK(status.st_mode);
  is_a_pipe_ = S_ISFIFO(status.st_mode) || is_a_socket_;
  if (S_ISREG(status.st_mode)) file_offset_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (!is_a_pipe_) return;
  peek_pipe_ = make_pipe();
  copy_.open(copy, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
}

ReplayedInput::~ReplayedInput() {
  stop();
  for (const int end : peek_pipe_) close(end);
}

void ReplayedInput::start(Redirections& redirections) {
  if (++runs_ > 1 && file_offset_ >= 0) {
    const int own = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
    if (own < 0 || lseek(own, file_offset_, SEEK_SET) < 0)
      throw std::system_error(errno, std::generic_category(), "cannot read the input again");
    redirections[STDIN_FILENO] = own;
  }
  if (!is_a_pipe_) return;
  const std::array<int, 2> ends = make_pipe();
  redirections[STDIN_FILENO] = ends[0];
  program_ = ends[1];
  // A pipe of one page polls as writable only when it is empty, which shows that all was read.
  fcntl(program_, F_SETPIPE_SZ, PIPE_BUF);
  has_read_all_ = false;
  copy_.clear();
  copy_.seekg(0);
}

pollfd ReplayedInput::awaited() const {
  if (program_ < 0) return {-1, 0, 0};
  return has_read_all_ ? pollfd{STDIN_FILENO, POLLIN, 0} : pollfd{program_, POLLOUT, 0};
}

void ReplayedInput::feed() {
  std::string piece;
  if (std::exchange(has_read_all_, false)) {
    piece = peek();
    peeked_ = piece.size();
  } else if (runs_ == 1) {
    take_what_was_read();
    pollfd closed{program_, 0, 0};
    has_read_all_ = poll(&closed, 1, 0) == 0;
  } else if (peeked_ == 0) {
    // After the copy comes one piece that the first run did not read, and then the end.
    piece.resize(PIPE_BUF);
    piece.resize(static_cast<std::size_t>(copy_.read(piece.data(), PIPE_BUF).gcount()));
    has_read_all_ = piece.empty();
  }
  if (!has_read_all_ && (piece.empty() || !write_all(program_, piece))) {
    if (!piece.empty()) peeked_ = 0;
    stop();
  }
}

void ReplayedInput::stop() {
  if (program_ < 0) return;
  if (runs_ == 1) take_what_was_read();
  peeked_ = 0;
  close(std::exchange(program_, -1));
}

std::string ReplayedInput::peek() const {
  if (!is_a_socket_)
    return read_piece(peek_pipe_[0], tee(STDIN_FILENO, peek_pipe_[1], PIPE_BUF, SPLICE_F_NONBLOCK));
  std::string bytes(PIPE_BUF, '\0');
  const ssize_t size = recv(STDIN_FILENO, bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return bytes;
}

void ReplayedInput::take_what_was_read() {
  int unread = 0;
  ioctl(program_, FIONREAD, &unread);
  const std::string taken =
      read_piece(STDIN_FILENO, static_cast<ssize_t>(std::exchange(peeked_, 0)) - unread);
  is_whole_ = is_whole_ && copy_.write(taken.data(), std::ssize(taken)).flush();
}

}  // namespace gputrace
