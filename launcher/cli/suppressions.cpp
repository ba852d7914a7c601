#include "launcher/cli/suppressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <utility>

#include "launcher/cli/options.h"
#include "launcher/rules/manual.h"
#include "launcher/symbols/user_code.h"

namespace gputrace {
namespace {

/// A '#' within a path is part of it.
std::string without_comment(const std::string& line) {
  std::size_t at = line.find('#');
  while (at != std::string::npos && at > 0 && line[at - 1] != ' ' && line[at - 1] != '\t')
    at = line.find('#', at + 1);
  return boost::trim_copy(line.substr(0, at));
}

Suppression parse(const std::string& text) {
  std::vector<std::string> fields;
  boost::split(fields, text, boost::is_any_of(":"));
  for (std::string& field : fields) boost::trim(field);
  if (text.find('\0') != std::string::npos) throw std::invalid_argument("this is not UTF-8 text");
  if (fields.size() < 2 || fields.size() > 3 || fields[1].empty())
    throw std::invalid_argument("expected rule:file-glob or rule:file-glob:line");

  Suppression suppression{fields[0] == "*" ? fields[0] : rule_named(fields[0]), fields[1]};
  if (suppression.glob.starts_with("./")) suppression.glob.erase(0, 2);
  if (fields.size() == 3) {
    const std::string& line = fields[2];
    if (*std::from_chars(line.data(), line.data() + line.size(), suppression.line).ptr != '\0' ||
        suppression.line < 1) {
      throw std::invalid_argument(fmt::format("'{}' is no line number", line));
    }
  }
  return suppression;
}

bool matches(const Suppression& suppression, const Finding& finding) {
  const Location& place = finding.location;
  const std::string& path = place.file.empty() ? place.module : place.file;
  return (suppression.rule == "*" || suppression.rule == finding.rule) &&
         (suppression.line == 0 || suppression.line == place.line) &&
         path_matches(path, suppression.glob);
}

}  // namespace

std::vector<Suppression> read_suppressions(std::istream& lines, const std::string& name) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::vector<Suppression> suppressions;
  int number = 0;
  for (std::string until_lf; std::getline(lines, until_lf);) {
    if (until_lf.starts_with(byte_order_mark)) until_lf.erase(0, byte_order_mark.size());
    if (until_lf.ends_with('\r')) until_lf.pop_back();
    std::vector<std::string> pieces;
    boost::split(pieces, until_lf, [](char c) { return c == '\r'; });
    for (const std::string& line : pieces) {
      ++number;
      try {
        if (const std::string text = without_comment(line); !text.empty())
          suppressions.push_back(parse(text));
      } catch (const std::invalid_argument& error) {
        throw UsageError(fmt::format("{}:{}: {}", name, number, error.what()));
      }
    }
  }
  if (!lines.eof())
    throw UsageError(
        fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
  return suppressions;
}

void suppress(const std::vector<Suppression>& suppressions, Report& report) {
  for (Finding& finding : std::exchange(report.findings, {})) {
    const bool is_listed = std::ranges::any_of(
        suppressions, [&](const Suppression& one) { return matches(one, finding); });
    (is_listed ? report.suppressed : report.findings).push_back(std::move(finding));
  }
}

}  // namespace gputrace
