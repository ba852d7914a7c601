#include "launcher/formats/markdown.h"

#include <fmt/format.h>

#include "launcher/support/text.h"
#include "launcher/support/words.h"

namespace gputrace::markdown {
namespace {

/// A GitHub comment holds 65,536 characters, and a report has up to three long parts.
constexpr std::size_t longest_part = 20'000;
constexpr std::size_t widest_cell = 120;

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(trimmed(text))) {
    const bool opens_a_block = result.empty() && (c == '-' || c == '+' || c == '=');
    const bool opens_a_link =
        (c == '.' && result.ends_with("www")) || (c == '/' && result.ends_with(':'));
    if (opens_a_block || opens_a_link || std::string_view("\\`*_[]<>|~&$#").find(c) != npos)
      result += '\\';
    result += c;
    // GitHub finds mentions, addresses and issue numbers after it has read the Markdown.
    if (c == '@' || c == '#') result += "<!-- -->";
  }
  return result;
}

std::string table(std::span<const std::vector<std::string>> rows, std::string_view alignment) {
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (text.size() > longest_part)
      return fmt::format("{}\nand {}\n\n", text, counted(rows.size() - i, "more row"));
    for (const std::string& cell : rows[i])
      text += fmt::format("| {} ", escaped(shorten(printable(cell), widest_cell)));
    text += "|\n";
    if (i > 0) continue;
    for (const char side : alignment) text += side == '>' ? "|--:" : "|---";
    text += "|\n";
  }
  return text + '\n';
}

std::string code_block(std::string_view lines) {
  lines = trimmed(lines, "\n");
  if (lines.empty()) return {};
  const bool is_cut = lines.size() > longest_part;
  if (is_cut) lines = lines.substr(0, lines.rfind('\n', longest_part));
  std::string fence = "```";
  while (lines.find(fence) != npos) fence += '`';
  return fmt::format("{0}text\n{1}\n{0}\n\n{2}", fence, lines,
                     is_cut ? "The rest is cut. `--log-file` gives all of it.\n\n" : "");
}

}  // namespace gputrace::markdown
