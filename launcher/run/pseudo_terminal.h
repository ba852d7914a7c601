// A stand-in for the user's terminal, on which the program's output can be read.
//
// It is only the program's stdout or stderr. The real terminal stays its stdin and its controlling
// terminal, so keys, Ctrl-C and Ctrl-Z need no help. The interposer sends whatever else the
// program asks of the stand-in to the real terminal.
#pragma once

#include <termios.h>

#include <optional>
#include <string>

namespace gputrace {

class PseudoTerminal {
 public:
  /// Nothing if the system has none left.
  static std::optional<PseudoTerminal> like(int real);

  /// For programs that go round the interposer, as static ones do. Copies the real terminal's size
  /// to the stand-in, and any modes that were set on the stand-in to the real terminal.
  void keep_in_step();

  /// Takes the carriage returns that the stand-in added out of `bytes`. The real terminal will add
  /// its own.
  void restore(std::string& bytes);

  int real = -1;
  int reader = -1;
  int writer = -1;

 private:
  termios modes_{};
  bool holds_return_ = false;
};

}  // namespace gputrace
