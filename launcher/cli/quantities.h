// Numbers with units, as options take them. Each function returns nothing for a text that is not
// one.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gputrace {

/// Seconds, unless ms, s, m, min or h follows.
std::optional<std::chrono::nanoseconds> time_in(const std::string& text);
/// Bytes, unless K, M, G or T follows, with or without B or iB. Those are powers of 1024.
std::optional<std::uint64_t> size_in(const std::string& text);
std::optional<double> percentage_in(const std::string& text);
std::optional<int> exit_status_in(const std::string& text);

}  // namespace gputrace
