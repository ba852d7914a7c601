// GitHub's Markdown. No text that is given here can become a link, a mention, an image or HTML.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gputrace::markdown {

/// One line of text.
std::string escaped(std::string_view text);

// These two cut what would not fit into a comment on a pull request, and say so.

/// The first row is the heading. `alignment` has '<' or '>' for each column.
std::string table(std::span<const std::vector<std::string>> rows, std::string_view alignment);
/// Takes whole lines of printable text. Empty if they are blank.
std::string code_block(std::string_view lines);

}  // namespace gputrace::markdown
