#include "launcher/verify/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

namespace gputrace {
namespace {

constexpr std::streamoff input_chunk = std::streamoff{64} * 1024;

}  // namespace

ReplayedInput::ReplayedInput(const std::filesystem::path& copy) {
  struct stat status{};
  fstat(STDIN_FILENO, &status);
  is_a_pipe_ = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
  if (S_ISREG(status.st_mode)) file_offset_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (is_a_pipe_)
    copy_.open(copy, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
}

void ReplayedInput::start(Redirections& redirections) {
  if (file_offset_ >= 0) lseek(STDIN_FILENO, file_offset_, SEEK_SET);
  if (!is_a_pipe_) return;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  redirections[STDIN_FILENO] = ends[0];
  program_ = ends[1];
  fcntl(program_, F_SETFL, O_NONBLOCK);
  taken_ = 0;
  pending_.clear();
}

pollfd ReplayedInput::awaited() const {
  if (program_ < 0) return {-1, 0, 0};
  const bool needs_more = pending_.empty() && taken_ == kept_ && !has_ended_;
  return needs_more ? pollfd{STDIN_FILENO, POLLIN, 0} : pollfd{program_, POLLOUT, 0};
}

void ReplayedInput::feed() {
  if (pending_.empty() && taken_ == kept_) return has_ended_ ? stop() : read_more();
  if (pending_.empty()) {
    pending_.resize(static_cast<std::size_t>(std::min(input_chunk, kept_ - taken_)));
    copy_.seekg(taken_).read(pending_.data(), std::ssize(pending_));
    taken_ += std::ssize(pending_);
  }
  const ssize_t written = write(program_, pending_.data(), pending_.size());
  if (written >= 0) {
    pending_.erase(0, static_cast<std::size_t>(written));
  } else if (errno != EAGAIN) {
    stop();
  }
}

void ReplayedInput::read_more() {
  std::string bytes(input_chunk, '\0');
  const ssize_t size = read(STDIN_FILENO, bytes.data(), bytes.size());
  has_ended_ = size == 0 || (size < 0 && errno != EAGAIN);
  if (size <= 0) return;
  if (!copy_.seekp(kept_).write(bytes.data(), size).flush())
    throw std::system_error(errno, std::generic_category(),
                            "cannot keep the program's input (set TMPDIR)");
  kept_ += size;
}

void ReplayedInput::stop() {
  if (program_ >= 0) close(std::exchange(program_, -1));
}

}  // namespace gputrace
