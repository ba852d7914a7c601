// Finds the unit that goes with a number.
#pragma once

#include <string_view>

#include "launcher/printed/numbers.h"

namespace gputrace {

struct Suffix {
  const Unit* unit = nullptr;
  /// It shows that the number is no duration: "%", "GB", "it/s".
  bool is_other = false;
  std::size_t length = 0;
};

/// Reads the text that follows a number.
Suffix suffix_of(std::string_view after);

/// The unit that a label or a heading names, as "Time (ms):" and "elapsed_us=" do. A rate names
/// none.
const Unit* unit_in(std::string_view label);

/// Lower-cases, and puts spaces between the words of camelCase and snake_case.
std::string words_of(std::string_view text);

}  // namespace gputrace
