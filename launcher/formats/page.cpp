#include "launcher/formats/page.h"

#include <algorithm>
#include <numeric>

#include "launcher/support/text.h"

namespace gputrace {

void Page::paragraph(const Cell& lead, const Cell& text) {
  const std::size_t indent = width_of(lead.text);
  put(lead.text, lead.style);
  std::size_t spaces = 0;
  for (const std::string& part : wrap(printable(text.text), width - indent)) {
    text_.append(spaces, ' ');
    put(part, text.style);
    blank_line();
    spaces = indent;
  }
}

void Page::line(const Cell& lead, const Cell& text) {
  paragraph(lead, {shorten(printable(text.text), width - width_of(lead.text)), text.style});
}

void Page::verbatim(const std::string& text) { (text_ += printable(text)) += '\n'; }

void Page::table(std::vector<Row> rows, std::string_view alignment, bool keeps_end,
                 const std::string& footer) {
  if (rows.size() == 1) return;
  constexpr std::size_t gutter = 2;
  std::vector<std::size_t> widths(alignment.size());
  for (Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = printable(row[i].text);
      widths[i] = std::max(widths[i], width_of(row[i].text));
    }
  }
  const std::size_t others =
      std::accumulate(widths.begin() + 1, widths.end(), gutter * (widths.size() - 1));
  widths[0] = std::min(widths[0], width - std::min(others, width - 8));
  for (Cell& cell : rows.front()) cell.style = fmt::emphasis::bold;

  for (Row& row : rows) {
    row[0].text = (keeps_end ? shorten_start : shorten)(row[0].text, widths[0]);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - width_of(row[i].text);
      const bool is_right = alignment[i] == '>';
      text_.append(is_right ? padding : 0, ' ');
      put(row[i].text, row[i].style);
      if (i + 1 < row.size()) text_.append(gutter + (is_right ? 0 : padding), ' ');
    }
    text_.erase(text_.find_last_not_of(' ') + 1);
    blank_line();
  }
  if (!footer.empty()) paragraph({}, {footer});
  blank_line();
}

void Page::put(std::string_view text, fmt::text_style style) {
  text_ += fmt::format(in_colour_ ? style : fmt::text_style(), "{}", text);
}

}  // namespace gputrace
