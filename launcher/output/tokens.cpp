#include "launcher/output/tokens.h"

#include <algorithm>
#include <limits>

#include "launcher/support/words.h"
#include "launcher/timeline/output_filter.h"

namespace gputrace {
namespace {

/// The length of ":MM:SS" and its decimals, or zero.
std::size_t clock_length(std::string_view text) {
  const auto is_field = [&](std::size_t at) {
    return text[at] == ':' && is_digit(text[at + 1]) && is_digit(text[at + 2]);
  };
  return text.size() >= 6 && is_field(0) && is_field(3) ? 4 + number_length(text.substr(4), true)
                                                        : 0;
}

/// A sign or a point counts only where a number can start.
std::size_t start_of(std::string_view line, std::size_t at) {
  const auto opens = [&](std::size_t position, char c) {
    return position > 0 && line[position - 1] == c &&
           (position == 1 || std::string_view(" \t=:([|,;").find(line[position - 2]) != npos);
  };
  if (opens(at, '.')) --at;
  return opens(at, '-') ? at - 1 : at;
}

}  // namespace

void find_tokens(std::string_view line, bool is_csv, std::vector<Token>& tokens) {
  tokens.clear();
  std::size_t list_end = 0;
  for (std::size_t at = find_number(line); at != npos; at = find_number(line, tokens.back().end)) {
    const std::size_t begin = start_of(line, at);
    if (begin < at && line[at - 1] == '.') --at;
    const std::string_view rest = line.substr(at);
    std::size_t length =
        is_letter(rest.front()) ? 3 : number_length(rest, !is_csv && at >= list_end);
    const std::string_view digits = rest.substr(0, length);
    if (digits.find(',') != npos && readings_of(digits).empty()) {  // A list, such as 1024,5.012.
      list_end = at + length;
      length = number_length(rest, false);
    }
    if (length <= 2) length += clock_length(rest.substr(length));
    tokens.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(at + length)});
  }
}

std::vector<Number> readings_of_token(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (is_letter(text.front()))
    return {{text == "inf" ? std::numeric_limits<double>::infinity()
                           : std::numeric_limits<double>::quiet_NaN()}};
  std::vector<Number> readings = readings_of(text.substr(text.rfind(':') + 1));
  if (const std::size_t colon = text.find(':'); colon != npos) {
    // A time of day has two digits for its hours, and Python's timedelta one.
    if (colon != 1 || readings.empty()) return {};
    readings.front().value += 3600 * (text[0] - '0') + 600 * (text[2] - '0') + 60 * (text[3] - '0');
    readings.resize(1);
  } else if (const std::size_t comma = text.rfind(','); comma != npos && !readings.empty()) {
    // It may still be a list, as 128,256.5 is.
    std::ranges::copy(readings_of(text.substr(comma + 1)), std::back_inserter(readings));
  }
  for (Number& reading : readings) reading.value *= is_negative ? -1 : 1;
  return readings;
}

}  // namespace gputrace
