#include "launcher/formats/page.h"

#include <algorithm>
#include <numeric>

#include "launcher/formats/markdown.h"
#include "launcher/support/text.h"

namespace gputrace {
namespace {

std::vector<std::vector<std::string>> texts_of(const std::vector<Page::Row>& rows) {
  std::vector<std::vector<std::string>> texts;
  for (const Page::Row& row : rows)
    std::ranges::transform(row, std::back_inserter(texts.emplace_back()), &Page::Cell::text);
  return texts;
}

}  // namespace

Page Page::in_markdown() {
  Page page(false);
  page.is_markdown_ = true;
  return page;
}

void Page::paragraph(const Cell& lead, const Cell& text) {
  if (is_markdown_) {
    (text_ += markdown::escaped(lead.text + text.text)) += "\n\n";
    return;
  }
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
  if (is_markdown_) {
    text_ += markdown::table(texts_of(rows), alignment);
    if (!footer.empty()) paragraph({}, {footer});
    return;
  }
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

void Page::conclusion(const Cell& text) {
  if (!is_markdown_) return paragraph({"gputrace: ", fmt::emphasis::bold}, text);
  const std::string line = fmt::format("**gputrace:** {}\n\n", markdown::escaped(text.text));
  text_.insert(end_of_conclusions_, line);
  end_of_conclusions_ += line.size();
}

void Page::include(const Page& other) {
  text_ += is_markdown_ ? markdown::code_block(other.text_) : other.text_;
}

void Page::begin_details(std::string_view title) {
  if (is_markdown_) text_ += fmt::format("<details>\n<summary>{}</summary>\n\n", title);
}

void Page::end_details() {
  if (is_markdown_) text_ += "</details>\n\n";
}

std::size_t Page::line_count() const {
  return static_cast<std::size_t>(std::ranges::count(text_, '\n'));
}

void Page::put(std::string_view text, fmt::text_style style) {
  text_ += fmt::format(in_colour_ ? style : fmt::text_style(), "{}", text);
}

}  // namespace gputrace
