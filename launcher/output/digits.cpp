#include "launcher/output/digits.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace gputrace {
namespace {

/// Apostrophes, underscores, and thin and no-break spaces only ever group thousands.
constexpr std::array<std::string_view, 6> groupers{"'",      "_",      "\u2019",
                                                   "\u00a0", "\u2009", "\u202f"};

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

std::size_t skip_digits(std::string_view text, std::size_t at) {
  while (is_digit_at(text, at)) ++at;
  return at;
}

std::size_t separator_length(std::string_view text, bool allows_commas) {
  if (text.starts_with('.') || (allows_commas && text.starts_with(','))) return 1;
  for (const std::string_view grouper : groupers) {
    if (text.starts_with(grouper) && skip_digits(text, grouper.size()) == grouper.size() + 3) {
      return grouper.size();
    }
  }
  return 0;
}

/// Whether `mark`, if it is there at all, stands between groups of three digits.
bool is_grouped(std::string_view whole, char mark) {
  const std::size_t first = whole.find(mark);
  if (first == std::string_view::npos) return true;
  if (first == 0 || first > 3 || whole.front() == '0' || (whole.size() - first) % 4 != 0)
    return false;
  for (std::size_t i = first; i < whole.size(); ++i) {
    if ((whole[i] == mark) != ((i - first) % 4 == 0)) return false;
  }
  return true;
}

std::optional<Number> read(std::string_view mantissa, int exponent, char point, char grouper) {
  const std::string_view whole = mantissa.substr(0, mantissa.find(point));
  const std::string_view fraction = mantissa.substr(std::min(whole.size() + 1, mantissa.size()));
  if (skip_digits(fraction, 0) != fraction.size() || !is_grouped(whole, grouper)) return {};
  std::string digits;
  std::ranges::copy_if(mantissa, std::back_inserter(digits),
                       [](char c) { return c >= '0' && c <= '9'; });
  digits.erase(0, digits.find_first_not_of('0'));
  double units = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), units);
  const double quantum = std::pow(10.0, exponent - static_cast<double>(fraction.size()));
  if (!std::isnormal(quantum) || !std::isfinite(units * quantum)) return {};
  return Number{units * quantum, quantum, static_cast<int>(digits.size())};
}

}  // namespace

std::size_t number_length(std::string_view text, bool allows_commas) {
  std::size_t end = skip_digits(text, 0);
  while (true) {
    const std::size_t separator = separator_length(text.substr(end), allows_commas);
    if (separator == 0 || !is_digit_at(text, end + separator)) break;
    end = skip_digits(text, end + separator);
  }
  const std::string_view rest = text.substr(end);
  if (rest.starts_with('e') || rest.starts_with('E')) {
    const std::size_t first = rest.size() > 1 && (rest[1] == '+' || rest[1] == '-') ? 2 : 1;
    if (is_digit_at(rest, first)) end += skip_digits(rest, first);
  }
  return end;
}

std::vector<Number> readings_of(std::string_view digits) {
  const std::string_view mantissa = digits.substr(0, digits.find_first_of("eE"));
  std::string_view power = digits.substr(std::min(mantissa.size() + 1, digits.size()));
  if (power.starts_with('+')) power.remove_prefix(1);
  int exponent = 0;
  std::from_chars(power.begin(), power.end(), exponent);

  std::vector<Number> readings;
  if (const auto english = read(mantissa, exponent, '.', ',')) readings.push_back(*english);
  // A single point is always a decimal point. If it could group thousands, seconds labelled "ms"
  // would pass for milliseconds.
  if (mantissa.find(',') != std::string_view::npos || readings.empty()) {
    if (const auto european = read(mantissa, exponent, ',', '.')) readings.push_back(*european);
  }
  return readings;
}

}  // namespace gputrace
