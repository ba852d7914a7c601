// Finds lists of like numbers within a line, such as `"times_ms": [1.25, 1.31, 1.27]`.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "launcher/output/tokens.h"

namespace gputrace {

/// The tokens from `first` up to `last`.
struct NumberList {
  std::size_t first = 0;
  std::size_t last = 0;
  /// It goes on in the next line.
  bool is_open = false;
};

/// A list is in square brackets, or too long to be a row of a table. With `continues_list`, the
/// numbers that open the line are one too.
std::vector<NumberList> find_lists(std::string_view line, std::span<const Token> tokens,
                                   bool continues_list);

}  // namespace gputrace
