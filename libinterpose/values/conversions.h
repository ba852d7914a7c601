// Takes format strings apart, to find which argument is rounded to how many digits.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "libinterpose/values/value_log.h"

namespace gputrace::interpose::values {

/// A set of ASCII characters. cuBLAS formats text at every product, so a test must be cheap.
class Letters {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for a literal
  consteval Letters(const char* letters) {
    for (const char letter : std::string_view(letters)) bits_[letter / 64] |= bit_of(letter);
  }
  [[nodiscard]] bool has(char letter) const {
    return letter > 0 && (bits_[letter / 64] & bit_of(letter)) != 0;
  }

 private:
  static constexpr std::uint64_t bit_of(char letter) { return std::uint64_t{1} << (letter % 64); }

  std::array<std::uint64_t, 2> bits_{};
};

/// One "%8.3f" of printf or of Python's `%`, or one "{name:8.3f}" of `str.format`.
struct Conversion {
  /// What stands in "%(name)f" or "{name:f}".
  std::string_view name;
  /// Each '*' takes an integer argument first.
  bool has_star_width = false;
  bool has_star_precision = false;
  /// Negative if there is none.
  int precision = -1;
  /// The last letter of a length modifier, such as the 'l' of "%ld".
  char length = 0;
  char letter = 0;

  [[nodiscard]] bool is_one_of(Letters letters) const { return letters.has(letter); }
};

/// Removes the characters of `set` from the start of `text`, and returns them.
inline std::string_view take_run(std::string_view& text, Letters set) {
  const std::string_view run(text.begin(),
                             std::ranges::find_if_not(text, [&](char c) { return set.has(c); }));
  text.remove_prefix(run.size());
  return run;
}

inline bool take(std::string_view& text, char c) {
  const bool is_there = text.starts_with(c);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

/// Removes all up to and including `end`, and returns what stood before that.
inline std::string_view take_until(std::string_view& text, char end) {
  const std::string_view before = text.substr(0, text.find(end));
  text.remove_prefix(std::min(before.size() + 1, text.size()));
  return before;
}

inline int take_number(std::string_view& text) {
  int number = 0;
  for (const char digit : take_run(text, "0123456789").substr(0, 4))
    number = 10 * number + digit - '0';
  return number;
}

/// Nothing at the end of `format`. The "%1$f" of a translated text gives the letter '$'.
inline std::optional<Conversion> next_percent_conversion(std::string_view& format) {
  Conversion found;
  take_until(format, '%');
  if (take(format, '(')) found.name = take_until(format, ')');
  take_run(format, "-+ #'I0123456789");
  found.has_star_width = take(format, '*');
  if (take(format, '.')) {
    found.has_star_precision = take(format, '*');
    found.precision = take_number(format);
  }
  if (const std::string_view length = take_run(format, "hlLqjzZt"); !length.empty())
    found.length = length.back();
  if (format.empty()) return std::nullopt;
  found.letter = format.front();
  format.remove_prefix(1);
  return found;
}

/// For what follows the colon in Python's "{:>8,.3f}".
inline Conversion conversion_of_spec(std::string_view spec) {
  if (spec.empty()) return {};
  Conversion found{.letter = spec.back()};
  if (const std::size_t point = spec.rfind('.'); point != std::string_view::npos) {
    spec.remove_prefix(point + 1);
    const std::size_t size = spec.size();
    const int precision = take_number(spec);
    if (spec.size() < size) found.precision = precision;
    // "{:.3}" counts significant digits.
    if (spec.empty() && found.precision >= 0) found.letter = 'g';
  }
  return found;
}

/// Nothing at the end of `format`, or at a field that holds another, as "{:{width}}" does.
inline std::optional<Conversion> next_brace_conversion(std::string_view& format) {
  do {  // NOLINT(cppcoreguidelines-avoid-do-while)
    take_until(format, '{');
  } while (take(format, '{'));
  std::string_view field = take_until(format, '}');
  const bool is_last_empty = field.empty() && format.empty();
  if (is_last_empty || field.find('{') != std::string_view::npos) return std::nullopt;
  const std::string_view name = take_until(field, ':');
  Conversion found = conversion_of_spec(field);
  found.name = name;
  return found;
}

/// Records `value` if the conversion rounds a float.
inline void record_formatted(const Conversion& conversion, double value, Allowance& allowance) {
  using trace::ValueUse;
  const int precision = conversion.precision < 0 ? 6 : conversion.precision;
  if (conversion.is_one_of("fF")) record(ValueUse::to_decimals, value, precision, allowance);
  if (conversion.is_one_of("eE")) record(ValueUse::to_digits, value, precision + 1, allowance);
  if (conversion.is_one_of("gGn"))
    record(ValueUse::to_digits, value, std::max(precision, 1), allowance);
}

}  // namespace gputrace::interpose::values
