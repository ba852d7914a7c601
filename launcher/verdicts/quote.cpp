#include "launcher/verdicts/quote.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/output/timestamp.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

/// A longer line is not quoted whole.
constexpr std::size_t short_line = 44;

bool has_decimals(std::string_view part) {
  return std::ranges::adjacent_find(part, [](char a, char b) { return a == '.' && is_digit(b); }) !=
         part.end();
}

/// Takes the first cell off the start of a row.
std::string_view take_cell(std::string_view& row) {
  row = trimmed(row, " \t|,;");
  row = trimmed(row.substr(row.starts_with("│") ? 3 : 0));
  const std::string_view cell = row.substr(
      0, std::min({row.find_first_of("|,;\t"), row.find("│"), row.find("  "), row.find(' ', 12)}));
  row.remove_prefix(cell.size());
  return trimmed(cell);
}

/// The first cell and, after a name, a size: "d2h 4096".
std::string name_of_row(std::string_view before) {
  const std::string_view name = take_cell(before);
  const std::string_view size = take_cell(before);
  const bool has_size = !name.empty() && !is_digit(name.front()) && !size.empty() &&
                        size.find_first_not_of("0123456789x") == npos;
  return has_size ? fmt::format("{} {}", name, size) : std::string(name);
}

/// The last separator, or the last bracket that is still open. npos if there is neither.
std::size_t last_pause_in(std::string_view text) {
  const std::size_t bracket = text.find_last_of("()[]");
  const bool is_open = bracket != npos && (text[bracket] == '(' || text[bracket] == '[');
  const std::size_t separator = text.find_last_of(",;|");
  return is_open && (separator == npos || separator < bracket) ? bracket : separator;
}

/// For a number that comes after another.
std::string quote_of_later(std::string_view before, const std::string& number,
                           bool is_printed_once) {
  // Quote the line's subject, and then the words since the previous number.
  std::size_t colon = before.find(':');
  while (colon != npos && colon > 0 && is_digit(before[colon - 1]) && colon + 1 < before.size() &&
         is_digit(before[colon + 1]))
    colon = before.find(':', colon + 1);
  const std::string_view subject =
      before.substr(0, std::min(colon, before.rfind(' ', before.find('.'))));
  const std::string_view own =
      before.substr(std::min(before.size(), before.find_first_of(" ,;|/", before.rfind('.'))));
  const std::size_t pause = last_pause_in(own);
  const std::string_view words =
      own.substr(pause != std::string_view::npos ? pause + 1 : suffix_of(own).length);
  // In "old: 2.7 ms, new: 0.4 ms" the first label is that of the first number alone.
  const std::string_view after_subject = trimmed(before.substr(subject.size()), " :");
  if (colon == subject.size() && !after_subject.empty() && is_digit(after_subject.front()) &&
      words.find(':') != npos && !std::ranges::any_of(subject, is_digit) && is_printed_once)
    return squeezed(std::string(words) + number);
  return squeezed(fmt::format("{} … {}{}", has_decimals(subject) ? "" : subject, words, number));
}

}  // namespace

std::string squeezed(std::string_view text) {
  std::string kept;
  for (const char c : trimmed(text, " \t|,;")) {
    if (c != ' ' || !kept.ends_with(' ')) kept += c;
  }
  return kept;
}

std::string quote_of(const Claim& claim) {
  const Series& series = *claim.series;
  std::string_view line = series.line_of(claim.position);
  const std::string_view text = series.text_of(claim.position);
  std::string_view before = line.substr(0, static_cast<std::size_t>(text.data() - line.data()));
  const std::size_t timestamp = timestamp_length(before);
  line.remove_prefix(timestamp);
  before.remove_prefix(timestamp);
  const std::string_view after = line.substr(before.size() + text.size());
  const bool is_a_ratio =
      after.starts_with('%') ||
      (after.starts_with('x') &&
       (after.size() == 1 || std::isalnum(static_cast<unsigned char>(after[1])) == 0));
  const std::string number =
      std::string(text) +
      std::string(after.substr(0, is_a_ratio ? 1 : suffix_after(before, after).length));
  if (!series.column.empty())
    return squeezed(fmt::format("{} {}: {}", name_of_row(before), series.column, number));
  if (before.empty() && trimmed(after, ",").empty() && !series.text.empty())
    return fmt::format("{}: {}", trimmed(series.text, " :[,"), text);
  // In a row of whole numbers, the others are left out.
  const auto is_digit_at = [](std::string_view part, bool at_end) {
    part = trimmed(part);
    return !part.empty() && is_digit(at_end ? part.back() : part.front());
  };
  const std::size_t cells = before.find_last_not_of("0123456789 \t") + 1;
  if (cells > 0 && !has_decimals(before) && before.substr(0, cells).ends_with(':') &&
      (is_digit_at(before, true) || is_digit_at(after, false)))
    return squeezed(fmt::format("{} {}{}", before.substr(0, cells),
                                is_digit_at(before, true) ? "… " : "", number));
  if (line.size() <= short_line && !has_decimals(before) && !has_decimals(after))
    return squeezed(line);
  if (!has_decimals(before)) {
    // The dictionary's closing brace is left out with the rest of the line.
    if (before.starts_with('{')) before.remove_prefix(1);
    return squeezed(std::string(before) + number);
  }
  return quote_of_later(before, number, series.size() == 1);
}

}  // namespace gputrace
