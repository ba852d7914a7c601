#include "launcher/timeline/output_filter.h"

#include <algorithm>

#include "launcher/support/secrets.h"
#include "launcher/support/units.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

/// A caption, the columns' names and their units.
constexpr std::size_t most_heading_lines = 3;

bool is_in_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// Leaves out the bytes of the characters that tables' rules are drawn with.
bool is_in_word(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return is_letter(c) || (byte >= 0xc3 && byte != 0xe2);
}

/// The length of the ECMA-48 sequence that starts `text`: a colour, a window's title, a link, or a
/// choice of character set.
std::size_t escape_length(std::string_view text) {
  std::size_t last = text.find_first_not_of(" !\"#$%&'()*+,-./", 1);
  if (text.starts_with("\x1b[")) last = text.find_first_not_of("0123456789;:<=>? !", 2);
  if (text.starts_with("\x1b]")) {
    // It ends in a bell, or in another sequence.
    const std::size_t end = text.find_first_of("\a\x1b", 2);
    if (end != npos) return text[end] == '\a' ? end + 1 : end;
  }
  return std::min(last, text.size() - 1) + 1;
}

std::string without_escapes(std::string_view line) {
  std::string plain;
  for (std::size_t at = line.find('\x1b'); at != npos; at = line.find('\x1b')) {
    plain += line.substr(0, at);
    line.remove_prefix(at + escape_length(line.substr(at)));
  }
  return plain += line;
}

/// A device's name is often printed with its terminator. Binary data has other control bytes too.
bool is_text_with_nuls(std::string_view line) {
  return std::ranges::none_of(line, [](char c) { return c > 0 && c < ' ' && c != '\t'; }) &&
         speaks_of_timing(line);
}

/// Lines that mention TF32 are kept too, since TF32 on one side of a ratio is fair if it is stated.
bool may_head_timings(std::string_view line) {
  return speaks_of_timing(line) || mentions(words_of(line), {"tf32"});
}

void keep(std::string_view line, std::string& kept) {
  std::string masked(line);
  mask_secrets(masked, TextKind::output);
  (kept += masked) += '\n';
}

}  // namespace

bool speaks_of_timing(std::string_view line) {
  const std::string words = words_of(line);
  return speaks_of_time(words) || speaks_of_rate(words) || unit_in(line);
}

std::size_t find_number(std::string_view line, std::size_t from) {
  for (std::size_t at = from; at < line.size(); ++at) {
    if (is_digit(line[at])) return at;
    if (!is_letter(line[at]) && line[at] != '_') continue;
    const std::size_t start = at;
    const auto is_version_dot = [&] {
      return line[at] == '.' && is_digit(line[at - 1]) && at + 1 < line.size() &&
             is_digit(line[at + 1]);
    };
    while (at < line.size() && (is_in_name(line[at]) || is_version_dot())) ++at;
    const std::string_view name = line.substr(start, at - start);
    if (name == "inf" || name == "nan") return start;
  }
  return npos;
}

void OutputFilter::add(std::string_view bytes, std::string& kept) {
  while (!bytes.empty()) {
    const std::string_view room = bytes.substr(0, longest_line - partial_.size());
    const std::size_t newline = room.find('\n');
    const std::size_t end = std::min(room.substr(0, newline).find('\r'), newline);
    partial_ += room.substr(0, end);
    bytes.remove_prefix(end == npos ? room.size() : end + 1);
    if (end != npos) {
      finish(kept);
    } else if (partial_.size() == longest_line) {
      const std::size_t cut =
          std::min(partial_.rfind(partial_.find(',') != npos ? ',' : ' '), longest_line - 1) + 1;
      add_line(std::string_view(partial_).substr(0, cut), kept);
      partial_.erase(0, cut);
    }
  }
}

void OutputFilter::finish(std::string& kept) {
  add_line(partial_, kept);
  partial_.clear();
}

void OutputFilter::add_line(std::string_view line, std::string& kept) {
  std::string plain;
  if (line.find('\x1b') != npos) line = plain = without_escapes(line);
  if (line.find('\0') != npos) {
    plain = std::string(line);
    std::erase(plain, '\0');
    line = plain;
    if (!is_text_with_nuls(line)) return;
  }
  if (line.starts_with("gputrace: ")) return;
  if (find_number(line) == npos) {
    if (std::ranges::none_of(line, is_in_word)) return;
    text_.emplace_back(line);
    if (text_.size() > most_heading_lines) text_.pop_front();
    return;
  }
  if (!text_.empty()) {
    kept += '\n';
    for (auto heading = std::ranges::find_if(text_, may_head_timings); heading != text_.end();
         ++heading)
      keep(*heading, kept);
    text_.clear();
  }
  keep(line, kept);
}

}  // namespace gputrace
