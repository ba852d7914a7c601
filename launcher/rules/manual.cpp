#include "launcher/rules/manual.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <numeric>
#include <regex>
#include <sstream>
#include <utility>

#include "embedded/rules.md.h"
#include "launcher/rules/rule.h"

namespace gputrace {
namespace {

std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t edits =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], edits);
    }
  }
  return row.back();
}

}  // namespace

std::string_view manual_of(std::string_view rule) {
  const std::string heading = fmt::format("\n## {}\n\n", rule);
  const std::size_t at = embedded::rules_md.find(heading);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = embedded::rules_md.substr(at + heading.size());
  return rest.substr(0, rest.find("\n## "));
}

std::string_view summary_of(std::string_view rule) {
  const std::string_view manual = manual_of(rule);
  return manual.substr(0, std::min(manual.find(". "), manual.find(".\n")) + 1);
}

std::string without_markup(std::string_view markdown) {
  const std::regex markup(R"(\[([^\]]*)\]\([^)]*\)|\*\*|`)");
  std::istringstream lines{std::string(markdown)};
  std::string text;
  bool is_code = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_code = !is_code;
    } else {
      text += (is_code ? boost::trim_right_copy("    " + line)
                       : std::regex_replace(line, markup, "$1")) +
              '\n';
    }
  }
  return text;
}

std::string rule_named(std::string_view spelling) {
  constexpr std::size_t longest_name = 60;
  const std::string given(spelling.substr(0, longest_name));
  std::string name = boost::replace_all_copy(boost::to_lower_copy(given), "_", "-");
  const Rule* const nearest = std::ranges::min(all_rules(), {}, [&](const Rule* rule) {
    return std::pair(rule->name.find(name) == std::string_view::npos,
                     edits_between(name, rule->name));
  });
  if (nearest->name == name) return name;
  throw std::invalid_argument(fmt::format("there is no rule '{}'; the nearest is {}",
                                          boost::erase_all_copy(given, std::string(1, '\0')),
                                          nearest->name));
}

}  // namespace gputrace
