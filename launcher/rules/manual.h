// The rules' sections of docs/rules.md, which is compiled in.
#pragma once

#include <string>
#include <string_view>

namespace gputrace {

/// Markdown, without its heading. Empty if there is no such rule.
std::string_view manual_of(std::string_view rule);

/// Its first sentence.
std::string_view summary_of(std::string_view rule);

/// For a terminal: code is indented, and links and emphasis are plain.
std::string without_markup(std::string_view markdown);

/// The rule that a user's spelling means. Throws std::invalid_argument, which names the nearest.
std::string rule_named(std::string_view spelling);

}  // namespace gputrace
