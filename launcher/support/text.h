// Text for people to read in a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gputrace {

/// Makes any bytes safe to show: invalid UTF-8 is replaced, and control characters are spelled out.
std::string printable(std::string_view text);

/// The functions below take printable text, and count terminal columns.
std::size_t width_of(std::string_view text);
/// Cuts the end off, or the start, and marks the cut.
std::string shorten(std::string_view text, std::size_t width);
/// Like shorten, but prefers to cut between words, and leaves no bracket open.
std::string shorten_label(std::string_view text, std::size_t width);
std::string shorten_start(std::string_view text, std::size_t width);
/// Breaks at spaces where it can.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// "4.10 µs", "20.001 ms" or "12.500 s".
std::string duration(double milliseconds);

/// The same, with "~" before an estimate.
std::string gpu_time(double milliseconds, bool is_estimated);

/// "512 B" or "33.6 MB", in powers of 1000.
std::string size_in_bytes(double bytes);

/// "37%".
std::string percent(double part, double whole);

/// To three digits, without an exponent unless it is very large or small: "3540", "0.0152".
std::string rounded(double value);

/// "1 kernel", "2 kernels".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace gputrace
