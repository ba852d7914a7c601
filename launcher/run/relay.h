// Passes one of the program's output streams on unchanged, and keeps a spool of it. It is a process
// of its own, so that the program and its background children keep their output if gputrace ends.
#pragma once

#include <filesystem>
#include <optional>

namespace gputrace {

class Relay {
 public:
  /// Nothing if the system lacks the means. The program then writes to `destination` directly.
  static std::optional<Relay> start(int destination, const std::filesystem::path& spool_file);

  /// What the program should write to. The caller closes it.
  [[nodiscard]] int input() const { return input_; }
  /// Returns when everything written so far has been passed on and the spool is saved.
  void catch_up() const;

 private:
  Relay(int input, int control) : input_(input), control_(control) {}

  int input_;
  int control_;
};

}  // namespace gputrace
