#include "launcher/output/timestamp.h"

#include <algorithm>
#include <regex>

#include "launcher/support/words.h"

namespace gputrace {

std::size_t timestamp_length(std::string_view line) {
  static const std::regex stamp(
      R"([\[A-Z]?[\d/-]{0,10}[ T]?\d\d:\d\d:\d\d([.,]\d+)?\]?| *\[ *\+?[\d.]+ ?m?s? *\](?=.))");
  const std::string_view start = line.substr(0, 40);
  std::cmatch match;
  if (start.find(']') != npos || std::ranges::count(start, ':') > 1)
    std::regex_search(start.begin(), start.end(), match, stamp,
                      std::regex_constants::match_continuous);
  return match.empty() ? 0 : static_cast<std::size_t>(match.length());
}

bool is_time_of_day(std::string_view line, std::size_t begin, std::size_t end) {
  const std::string_view word = line.substr(begin, end - begin);
  const bool follows =
      (begin >= 2 && line[begin - 1] == ':' && is_digit(line[begin - 2])) ||
      (begin >= 4 && line[begin - 1] == ',' && line[begin - 4] == ':' && word.size() == 3);
  const bool precedes =
      end + 1 < line.size() && line[end] == ':' && is_digit(line[end + 1]) && is_digit(word.back());
  return (follows && is_digit(word.front())) || precedes ||
         (word.starts_with('1') && word.find('.') == 10);
}

}  // namespace gputrace
