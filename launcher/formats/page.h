// Lays out lines, labelled paragraphs and tables, in 100 columns or as Markdown. Any text may be
// given to it.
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
  static Page in_markdown();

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
  /// A line of the verdict. In Markdown those come first.
  void conclusion(const Cell& text);
  /// Another page's plain text, as it is.
  void include(const Page& other);
  /// In Markdown, what comes between these is shown only on a click.
  void begin_details(std::string_view title);
  void end_details();

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t line_count() const;
  [[nodiscard]] bool has_a_width() const { return !is_markdown_; }

 private:
  void put(std::string_view text, fmt::text_style style);

  bool in_colour_;
  bool is_markdown_ = false;
  std::size_t end_of_conclusions_ = 0;
  std::string text_;
};

}  // namespace gputrace
