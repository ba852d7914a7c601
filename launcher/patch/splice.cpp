#include "launcher/patch/splice.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr int context_lines = 3;

/// With their endings.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty())
    text.remove_prefix(lines.emplace_back(text.substr(0, end_of_line(text, 0))).size());
  return lines;
}

/// Leaves out the lines at either end that have not changed.
SourceEdit edit_between(std::string_view before, std::string_view after, int first_line) {
  const std::vector<std::string_view> old_lines = lines_of(before);
  const std::vector<std::string_view> new_lines = lines_of(after);
  const auto [old_first, new_first] = std::ranges::mismatch(old_lines, new_lines);
  const auto [old_last, new_last] =
      std::mismatch(old_lines.rbegin(), std::reverse_iterator(old_first), new_lines.rbegin(),
                    std::reverse_iterator(new_first));
  return {.first_line = first_line + static_cast<int>(old_first - old_lines.begin()),
          .line_count = static_cast<int>(old_last.base() - old_first),
          .is_unterminated = old_last.base() != old_first && !old_last->ends_with('\n'),
          .text = fmt::format("{}", fmt::join(new_first, new_last.base(), ""))};
}

/// Both git and patch read a name in C's quotes, and a plain one up to a tab.
std::string diff_name(std::string_view side, std::string_view path) {
  std::string name(side);
  for (const char c : path) {
    const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
    name += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", c);
  }
  if (name.find('\\') != npos) return '"' + name + '"';
  return name.find(' ') != npos ? name + '\t' : name;
}

void add_diff_line(char sign, std::string_view line, std::string& diff) {
  (diff += sign) += line;
  if (!line.ends_with('\n')) diff += "\n\\ No newline at end of file\n";
}

}  // namespace

std::size_t start_of_line(std::string_view source, std::size_t offset) {
  return offset == 0 ? 0 : source.rfind('\n', offset - 1) + 1;
}

std::size_t end_of_line(std::string_view source, std::size_t offset) {
  return std::min(source.find('\n', offset), source.size() - 1) + 1;
}

std::string_view indentation_at(std::string_view source, std::size_t offset) {
  const std::string_view line = source.substr(start_of_line(source, offset));
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::string_view line_ending_at(std::string_view source, std::size_t offset) {
  const std::size_t newline = source.rfind('\n', end_of_line(source, offset) - 1);
  return newline != npos && newline > 0 && source[newline - 1] == '\r' ? "\r\n" : "\n";
}

std::vector<SourceEdit> edits_of(std::string_view source, const std::set<Splice>& splices) {
  std::vector<SourceEdit> edits;
  for (auto splice = splices.begin(); splice != splices.end();) {
    const std::size_t begin = start_of_line(source, splice->begin);
    std::size_t end = end_of_line(source, begin);
    std::size_t copied = begin;
    std::string text;
    for (; splice != splices.end() && start_of_line(source, splice->begin) < end; ++splice) {
      (text += source.substr(copied, splice->begin - copied)) += splice->text;
      copied = splice->end;
      end = std::max(end, end_of_line(source, splice->end));
    }
    text += source.substr(copied, end - copied);
    const auto first_line = static_cast<int>(std::ranges::count(source.substr(0, begin), '\n')) + 1;
    edits.push_back(edit_between(source.substr(begin, end - begin), text, first_line));
  }
  return edits;
}

std::string diff_of(const std::string& path, std::string_view source,
                    std::span<const SourceEdit> edits) {
  const std::vector<std::string_view> lines = lines_of(source);
  std::string diff = fmt::format("--- {}\n+++ {}\n", diff_name("a/", path), diff_name("b/", path));
  int growth = 0;
  for (auto edit = edits.begin(); edit != edits.end();) {
    const int first = std::max(edit->first_line - context_lines, 1);
    const int new_first = first + growth;
    int next = first;
    std::string hunk;
    const auto take_until = [&](int end, char sign) {
      for (; next < end && next <= std::ssize(lines); ++next)
        add_diff_line(sign, lines[static_cast<std::size_t>(next - 1)], hunk);
    };
    for (; edit != edits.end() && edit->first_line - next <= 2 * context_lines; ++edit) {
      take_until(edit->first_line, ' ');
      take_until(edit->first_line + edit->line_count, '-');
      for (const std::string_view line : lines_of(edit->text)) {
        add_diff_line('+', line, hunk);
        ++growth;
      }
      growth -= edit->line_count;
    }
    take_until(next + context_lines, ' ');
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first, next - first, new_first,
                        next + growth - new_first, hunk);
  }
  return diff;
}

}  // namespace gputrace
