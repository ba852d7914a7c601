// Tells a log's timestamp from a timing.
#pragma once

#include <string_view>

namespace gputrace {

/// The length of the timestamp that opens the line, or zero. That is a time of day with its date,
/// or a time since the start in brackets: "2024-05-01 12:34:56,789" or "[ 12.5 s]".
std::size_t timestamp_length(std::string_view line);

/// Whether the characters from `begin` up to `end` are part of a time of day anywhere in the line,
/// or count the seconds since 1970.
bool is_time_of_day(std::string_view line, std::size_t begin, std::size_t end);

}  // namespace gputrace
