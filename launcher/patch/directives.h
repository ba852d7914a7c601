// What the preprocessor's conditionals do to a C or C++ source. The parser sees all their branches
// at once, so it can take half of a statement for a whole one:
//
//   auto stop =
//   #ifdef NO_TIMING
//       start;
//   #else
//       now();      // This looks like a statement.
//   #endif
#pragma once

#include <string>
#include <string_view>

namespace gputrace {

/// Whether a statement starts at `begin` and ends at `end` whichever branches are compiled.
bool stands_alone_in_every_build(std::string_view source, std::size_t begin, std::size_t end);

/// The source without the lines inside conditionals. An include guard does not count as one.
std::string unconditional_part(std::string_view source);

}  // namespace gputrace
