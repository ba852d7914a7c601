// Lays out lines, labelled paragraphs and tables in 100 columns. Any text may be given to it.
#pragma once

#include <fmt/color.h>

#include <string>
#include <vector>

namespace gputrace {

class Page {
 public:
  static constexpr std::size_t width = 100;

  struct Cell {
    std::string text;
    fmt::text_style style{};
  };
  using Row = std::vector<Cell>;

  explicit Page(bool in_colour) : in_colour_(in_colour) {}

  /// Wraps `text` to the right of `lead`.
  void paragraph(const Cell& lead, const Cell& text);
  /// The same, but cuts the text to one line.
  void line(const Cell& lead, const Cell& text);
  /// Neither wraps nor cuts it, so that it can be copied.
  void verbatim(const std::string& text);
  /// The first row is the heading. `alignment` has '<' or '>' for each column. The first column is
  /// cut to fit, at its start if `keeps_end`. The footer and a blank line follow. A table that has
  /// only its heading is left out.
  void table(std::vector<Row> rows, std::string_view alignment, bool keeps_end,
             const std::string& footer = {});
  void blank_line() { text_ += '\n'; }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void put(std::string_view text, fmt::text_style style);

  bool in_colour_;
  std::string text_;
};

}  // namespace gputrace
