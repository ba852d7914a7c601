#include "launcher/support/words.h"

#include <algorithm>

namespace gputrace {

std::string split_names(std::string_view text) {
  std::string split;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool follows_word = i > 1 && is_lower(text[i - 1]) && is_letter(text[i - 2]);
    if (is_upper(text[i]) && follows_word && text.substr(i - 1, 2) != "iB") split += ' ';
    split += text[i] == '_' ? ' ' : text[i];
  }
  return split;
}

std::string words_of(std::string_view text) {
  std::string words = " ";
  const auto end_word = [&] {
    if (words.back() != ' ') words += ' ';
  };
  for (const char c : split_names(text)) {
    if (is_letter(c) || is_digit(c) || !is_ascii(c)) {
      words += to_lower(c);
      continue;
    }
    end_word();
    if (c == '/' || c == '#' || c == '%' || c == '+') (words += c) += ' ';
  }
  end_word();
  return words;
}

bool mentions(std::string_view words, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) {
    for (auto at = words.find(stem); at != std::string_view::npos; at = words.find(stem, at + 1)) {
      if (at == 0 || !is_letter(words[at - 1]) || !is_letter(stem.front())) return true;
    }
    return false;
  });
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace gputrace
