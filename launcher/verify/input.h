// Gives each run of the program the same standard input, and takes no more of it than one run does.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string>

#include "launcher/run/spawn.h"

namespace gputrace {

/// A pipe may also feed the shell loop around gputrace. So its bytes are only peeked at, and are
/// taken out once the first run has read them. Later runs get a copy of those. A file is opened
/// anew for each later run, and anything else is left as it is.
class ReplayedInput {
 public:
  explicit ReplayedInput(const std::filesystem::path& copy);
  ~ReplayedInput();
  ReplayedInput(const ReplayedInput&) = delete;
  ReplayedInput& operator=(const ReplayedInput&) = delete;

  /// Starts again from the first byte.
  void start(Redirections& redirections);
  /// What feed() waits for. Its descriptor is negative if there is nothing to do.
  [[nodiscard]] pollfd awaited() const;
  void feed();
  /// Call it when the run has ended.
  void stop();

  /// False if there was no room to keep what the first run read.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  /// Empty at the end of the input.
  [[nodiscard]] std::string peek() const;
  /// Takes out of the input what the first run has read of the last piece.
  void take_what_was_read();

  bool is_a_pipe_ = false;
  bool is_a_socket_ = false;
  off_t file_offset_ = -1;
  /// The pipe through which a pipe is peeked at.
  std::array<int, 2> peek_pipe_{-1, -1};
  std::fstream copy_;
  bool is_whole_ = true;
  int runs_ = 0;

  /// The end of this run's pipe that gputrace writes to.
  int program_ = -1;
  /// The program has read all that it was given.
  bool has_read_all_ = false;
  /// The size of the last piece, if it was peeked at.
  std::size_t peeked_ = 0;
};

}  // namespace gputrace
