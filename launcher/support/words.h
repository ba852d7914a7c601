// Looks for words in labels and in names.
#pragma once

#include <string>
#include <string_view>

namespace gputrace {

inline constexpr std::size_t npos = std::string_view::npos;

/// Puts spaces between the words of camelCase and snake_case. "GiB" and "kB" stay whole.
std::string split_names(std::string_view text);

/// The words alone, in lower case, with one space between them and one at each end. The signs
/// '/', '#', '%' and '+' count as words.
std::string words_of(std::string_view text);

/// Whether `words` holds a word that starts with one of `stems`. A stem that ends in a space must
/// be the whole word.
bool mentions(std::string_view words, std::initializer_list<std::string_view> stems);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text, std::string_view blanks = " \t");

}  // namespace gputrace
