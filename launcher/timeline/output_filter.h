// Picks, from what a program prints, the lines that hold numbers and the headings above them.
#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace gputrace {

/// It gives whole lines that end in '\n', without colour codes. An empty line stands for text that
/// was left out.
class OutputFilter {
 public:
  /// A longer line, such as a whole JSON document, is cut into pieces.
  static constexpr std::size_t longest_line = 2000;

  /// Appends to `kept`.
  void add(std::string_view bytes, std::string& kept);
  /// Takes what follows the last newline as a line.
  void finish(std::string& kept);

 private:
  void add_line(std::string_view line, std::string& kept);

  std::string partial_;
  /// The last lines of text since a number.
  std::deque<std::string> text_;
};

/// Whether it has a word or a unit of time or of rate, as the heading of a table of timings does.
bool speaks_of_timing(std::string_view line);

/// Where the next number starts, or npos. "inf" and "nan" count, and digits within a name do not.
std::size_t find_number(std::string_view line, std::size_t from = 0);

}  // namespace gputrace
