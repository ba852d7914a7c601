#include "launcher/patch/directives.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "launcher/patch/splice.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

struct SourceLine {
  enum class Kind : std::uint8_t { blank, code, pragma, directive, opens, branches, closes };
  Kind kind{};
  std::size_t begin = 0;
  /// With its continuations, and without comments.
  std::string text;
  /// For `#else`, `#elif` and `#endif`: the directive before it in the same conditional.
  std::size_t earlier_branch = 0;

  [[nodiscard]] bool is_conditional() const { return kind >= Kind::opens; }
};
using LineKind = SourceLine::Kind;

std::string without_comments(std::string_view line, bool& is_in_comment) {
  std::string code;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view two = line.substr(at, 2);
    if (two == (is_in_comment ? "*/" : "/*") && quote == 0) {
      is_in_comment = !is_in_comment;
      ++at;
    } else if (!is_in_comment) {
      if (two == "//" && quote == 0) break;
      code += line[at];
      if (line[at] == '\\') ++at;
      if (two[0] == quote || (quote == 0 && two[0] == '"')) quote = quote == 0 ? '"' : '\0';
    }
  }
  return std::string(trimmed(code, " \t\r\n"));
}

LineKind kind_of_line(std::string_view text) {
  if (!text.starts_with('#')) return text.empty() ? LineKind::blank : LineKind::code;
  const std::string_view name = trimmed(text.substr(1));
  if (name.starts_with("if")) return LineKind::opens;
  if (name.starts_with("el")) return LineKind::branches;
  if (name.starts_with("endif")) return LineKind::closes;
  return name.starts_with("pragma") ? LineKind::pragma : LineKind::directive;
}

std::vector<SourceLine> source_lines(std::string_view source) {
  std::vector<SourceLine> lines;
  std::vector<std::size_t> open;
  bool is_in_comment = false;
  for (std::size_t begin = 0, end = 0; begin < source.size(); begin = end) {
    while (end < source.size() &&
           (end == begin || trimmed(source.substr(begin, end - begin), "\r\n").ends_with('\\')))
      end = end_of_line(source, end);
    std::string text = without_comments(source.substr(begin, end - begin), is_in_comment);
    SourceLine line{kind_of_line(text), begin, std::move(text)};
    if (line.kind > LineKind::opens && !open.empty()) {
      line.earlier_branch = open.back();
      open.pop_back();
    }
    if (line.kind == LineKind::opens || line.kind == LineKind::branches)
      open.push_back(lines.size());
    lines.push_back(std::move(line));
  }
  return lines;
}

std::size_t opening_of(const std::vector<SourceLine>& lines, std::size_t at) {
  while (at > 0 && lines[at].kind > LineKind::opens) at = lines[at].earlier_branch;
  return at;
}

/// Follows every way through the conditionals just above a line, back to the code before it.
bool always_follows_a_statement(const std::vector<SourceLine>& lines, std::size_t first) {
  while (first > 0 &&
         (lines[first - 1].kind == LineKind::blank || lines[first - 1].kind == LineKind::directive))
    --first;
  if (first == 0 || !lines[first - 1].is_conditional()) return true;
  std::set<std::size_t> seen;
  for (std::vector<std::size_t> below{first}; !below.empty();) {
    const std::size_t next = below.back();
    below.pop_back();
    if (next == 0 || !seen.insert(next).second) continue;
    const SourceLine& line = lines[next - 1];
    if (line.kind == LineKind::pragma) return false;
    if (line.kind == LineKind::code) {
      if (std::string_view(";{}").find(line.text.back()) == npos) return false;
    } else if (line.kind == LineKind::closes) {
      // Any one branch may have been compiled, or none.
      below.push_back(opening_of(lines, next - 1));
      for (std::size_t at = next - 1; at > 0 && lines[at].kind > LineKind::opens;
           at = lines[at].earlier_branch)
        below.push_back(at);
    } else {
      below.push_back(opening_of(lines, next - 1));
    }
  }
  return true;
}

}  // namespace

bool stands_alone_in_every_build(std::string_view source, std::size_t begin, std::size_t end) {
  const std::vector<SourceLine> lines = source_lines(source);
  const auto line_at = [&](std::size_t offset) {
    return std::ranges::upper_bound(lines, offset, {}, &SourceLine::begin) - 1;
  };
  const auto first = line_at(begin);
  const auto last = line_at(end - 1);
  const auto position = static_cast<std::size_t>(first - lines.begin());
  int depth = 0;
  for (auto line = first; line != last; ++line) {
    if (line->kind > LineKind::opens && depth == 0) return false;
    depth += static_cast<int>(line->kind == LineKind::opens) -
             static_cast<int>(line->kind == LineKind::closes);
  }
  const auto next = std::ranges::find(last + 1, lines.end(), LineKind::code, &SourceLine::kind);
  const bool may_go_on = next != lines.end() &&
                         std::ranges::any_of(std::span(last, next), &SourceLine::is_conditional) &&
                         (next->text.starts_with("else") || next->text.starts_with("catch"));
  const bool starts_line = trimmed(source.substr(first->begin, begin - first->begin)).empty();
  return depth == 0 && !may_go_on && (!starts_line || always_follows_a_statement(lines, position));
}

std::string unconditional_part(std::string_view source) {
  std::vector<SourceLine> lines = source_lines(source);
  std::erase_if(lines, [](const SourceLine& line) { return line.kind == LineKind::blank; });
  const bool has_guard = lines.size() > 2 && lines[0].text.find("ifndef") != npos &&
                         lines[1].text.find("define") != npos &&
                         lines.back().kind == LineKind::closes;
  int depth = has_guard ? -1 : 0;
  std::string kept;
  for (const SourceLine& line : lines) {
    depth += static_cast<int>(line.kind == LineKind::opens) -
             static_cast<int>(line.kind == LineKind::closes);
    if (depth <= 0) (kept += line.text) += '\n';
  }
  return kept;
}

}  // namespace gputrace
