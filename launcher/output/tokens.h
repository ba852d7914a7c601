// Finds the numbers in one line.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "launcher/output/digits.h"

namespace gputrace {

struct Token {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// Replaces `tokens`. With `is_csv`, a comma is never part of a number.
void find_tokens(std::string_view line, bool is_csv, std::vector<Token>& tokens);

/// What a token's text can mean: nothing for a version or a time of day, two things for "1,234".
/// "0:01:02.5" is a number of seconds.
std::vector<Number> readings_of_token(std::string_view text);

}  // namespace gputrace
