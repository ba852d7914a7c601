#include "launcher/output/lists.h"

#include "launcher/support/words.h"
#include "launcher/timeline/output_filter.h"

namespace gputrace {

std::vector<NumberList> find_lists(std::string_view line, std::span<const Token> tokens,
                                   bool continues_list) {
  constexpr std::size_t widest_table = 24;
  constexpr std::string_view separators = " \t,;";
  std::vector<NumberList> lists;
  for (std::size_t first = 0, last = 1; first < tokens.size(); first = last++) {
    const auto gap_before = [&](std::size_t i) {
      const std::size_t from = i > 0 ? tokens[i - 1].end : 0;
      return trimmed(line.substr(from, i < tokens.size() ? tokens[i].begin - from : npos),
                     separators);
    };
    while (last < tokens.size() && gap_before(last).empty()) ++last;
    const bool goes_on = continues_list && first == 0 && gap_before(0).empty();
    const bool ends_line = last == tokens.size() && gap_before(last).empty();
    const bool is_bracketed =
        gap_before(first).ends_with('[') && (ends_line || gap_before(last).starts_with(']'));
    const bool was_cut = line.size() > OutputFilter::longest_line / 2;
    if (goes_on || (is_bracketed && (last - first > 1 || ends_line)) || last - first > widest_table)
      lists.push_back({first, last,
                       ends_line && (is_bracketed || was_cut || trimmed(line).ends_with(',') ||
                                     (goes_on && line.starts_with(' ')))});
  }
  return lists;
}

}  // namespace gputrace
