// Finds the numbers in a program's output that may be durations.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gputrace {

struct Unit {
  std::string_view name;
  double milliseconds;
};

inline constexpr std::array<Unit, 4> all_units{{{"s", 1e3}, {"ms", 1}, {"µs", 1e-3}, {"ns", 1e-6}}};

/// One way to read a printed number. "1,234" has several.
struct Number {
  double value = 0;
  /// The worth of its last digit.
  double quantum = 1;
  int significant_digits = 0;
};

struct PrintedNumber {
  std::vector<Number> readings;
  /// Null if the text gives none.
  const Unit* unit = nullptr;
  /// A position in Output::lines.
  std::uint32_t line = 0;
};

/// The numbers in one place of lines that differ only in their numbers, as a loop prints them.
struct Series {
  /// The words beside them, or above their column, in lower case.
  std::string label;
  /// They open their lines in brackets, as a log's timestamps do.
  bool is_stamp = false;
  std::vector<PrintedNumber> numbers;
};

class Output {
 public:
  /// Takes what the program wrote to one stream.
  void add(std::string_view text);

  std::vector<std::string> lines;
  std::vector<Series> series;

 private:
  void add_line(std::string line);

  std::string heading_;
  std::unordered_map<std::string, std::size_t> series_by_pattern_;
};

/// Whether a label holds a word that starts with one of `stems`.
bool mentions(std::string_view label, std::initializer_list<std::string_view> stems);

}  // namespace gputrace
