// Names a printed number by the words that stand beside it.
#pragma once

#include "launcher/ties/claims.h"

namespace gputrace {

/// Without padding and separators at its ends, and with single spaces.
std::string squeezed(std::string_view text);

/// A table's cell is known by its row's name and size, and its column. In a line with several
/// numbers, one is known by the words before it.
std::string quote_of(const Claim& claim);

}  // namespace gputrace
