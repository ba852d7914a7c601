// Names a printed number by the words that stand beside it.
#pragma once

#include "launcher/ties/claims.h"

namespace gputrace {

/// Without padding and separators at its ends, and with single spaces.
std::string squeezed(std::string_view text);

/// Quotes a table's cell with its row's name and size, and its column. In a line with several
/// numbers, quotes the words before the number.
std::string quote_of(const Claim& claim);

}  // namespace gputrace
