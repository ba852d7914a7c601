// Gives each run of the program the same standard input.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "launcher/run/spawn.h"

namespace gputrace {

/// A file is wound back. A pipe is passed on and kept, and is read only as far as a run takes it,
/// since it may never end. Anything else is left as it is.
class ReplayedInput {
 public:
  explicit ReplayedInput(const std::filesystem::path& copy);
  ~ReplayedInput() { stop(); }
  ReplayedInput(const ReplayedInput&) = delete;
  ReplayedInput& operator=(const ReplayedInput&) = delete;

  /// Starts again from the first byte.
  void start(Redirections& redirections);
  /// What feed() waits for. Its descriptor is negative if there is nothing to do.
  [[nodiscard]] pollfd awaited() const;
  /// Throws if the input cannot be kept.
  void feed();
  void stop();

 private:
  void read_more();

  bool is_a_pipe_ = false;
  bool has_ended_ = false;
  off_t file_offset_ = -1;
  std::fstream copy_;
  std::streamoff kept_ = 0;
  /// How much of the copy has been taken for this run, and what of that is not yet written.
  std::streamoff taken_ = 0;
  std::string pending_;
  int program_ = -1;
};

}  // namespace gputrace
