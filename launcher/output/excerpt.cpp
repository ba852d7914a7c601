#include "launcher/output/excerpt.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <regex>
#include <set>
#include <vector>

#include "launcher/support/words.h"
#include "launcher/timeline/output_filter.h"

namespace gputrace {
namespace {

/// A longer name or word is more likely data than a label.
constexpr std::size_t longest_name = 40;
/// In a sentence, this many words on each side of a number count as its label.
constexpr std::ptrdiff_t label_words = 6;

class LineCutter {
 public:
  explicit LineCutter(std::span<const ChosenNumber> chosen)
      : chosen_(chosen),
        with_name_(std::ranges::any_of(chosen, &ChosenNumber::with_name)),
        with_sizes_(std::ranges::any_of(chosen, &ChosenNumber::with_sizes)) {}

  [[nodiscard]] std::string cut(std::string_view line) const {
    const bool is_a_row = std::ranges::any_of(chosen_, [](const ChosenNumber& number) {
      return number.meaning != nullptr && !number.meaning->column.empty();
    });
    return is_a_row ? cut_row(line) : cut_entries(line, true);
  }

 private:
  [[nodiscard]] bool holds_chosen(std::string_view part) const {
    return std::ranges::any_of(chosen_, [&](const ChosenNumber& number) {
      return number.text.begin() < part.end() && part.begin() < number.text.end();
    });
  }

  /// Splits at separators that are outside quotes, brackets and the chosen numbers.
  [[nodiscard]] std::vector<std::string_view> split(std::string_view text,
                                                    std::string_view separators) const {
    std::vector<std::string_view> parts;
    std::size_t begin = 0;
    int depth = 0;
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (is_quoted && c == '\\') ++at;
      if (c == '"') is_quoted = !is_quoted;
      if (is_quoted) continue;
      if (c == '{' || c == '[') ++depth;
      if (c == '}' || c == ']') depth = std::max(depth - 1, 0);
      if (depth > 0 || separators.find(c) == npos || holds_chosen(text.substr(at, 1))) continue;
      parts.push_back(text.substr(begin, at - begin));
      begin = at + 1;
    }
    parts.push_back(text.substr(std::min(begin, text.size())));
    return parts;
  }

  [[nodiscard]] bool is_kept_size(std::string_view entry) const {
    const std::string_view value = trimmed(entry.substr(entry.find_last_of(":=") + 1));
    const std::string_view whole = value.substr(0, value.find('.'));
    return with_sizes_ && !whole.empty() && entry.size() <= longest_name &&
           std::ranges::all_of(whole, is_digit) &&
           value.find_first_not_of(".0", whole.size()) == npos;
  }

  /// A first cell, or an entry such as `"kernel": "blur"`.
  [[nodiscard]] bool is_kept_name(std::string_view entry, bool is_first) const {
    // Google Benchmark adds its settings to a name: "BM_Hash/4096/min_time:0.010/repeats:3".
    static const std::regex with_settings(R"re(\s*("name": )?"\w+(/([a-z_]+:?)?[\d.]*)+\w*")re");
    if (entry.size() < 4 * longest_name && (is_first || entry.find("\"name\"") != npos) &&
        std::regex_match(entry.begin(), entry.end(), with_settings))
      return with_name_;
    const std::size_t assigns = entry.find_first_of(":=");
    const std::string key = lower_case(trimmed(entry.substr(0, assigns), " \"'"));
    const bool is_a_name = assigns == npos ? is_first
                                           : key == "name" || key == "label" || key == "kernel" ||
                                                 key == "op" || key == "benchmark";
    return with_name_ && is_a_name && trimmed(entry).size() <= longest_name &&
           entry.find('@') == npos;
  }

  /// The other cells are emptied, so that each number stays under its heading.
  [[nodiscard]] std::string cut_row(std::string_view line) const {
    std::vector<std::string_view> cells;
    char separator = ' ';
    for (const char one : {'|', ';', '\t', ',', ' '}) {
      cells = split(line, {&(separator = one), 1});
      if (cells.size() > 1) break;
    }
    std::vector<std::string> kept;
    bool is_first = true;
    for (const std::string_view cell : cells) {
      const bool stays = holds_chosen(cell) || is_kept_size(cell) || is_kept_name(cell, is_first) ||
                         trimmed(cell).empty() || cell == "│" ||
                         (cell.size() < longest_name / 4 && suffix_of(cell).length == cell.size());
      is_first = is_first && (trimmed(cell).empty() || cell == "│");
      kept.push_back(stays ? std::string(cell)
                           : std::string(separator == ' ' ? cell.size() : 0, '-'));
    }
    return fmt::format("{}", fmt::join(kept, std::string(1, separator)));
  }

  /// For JSON, a Python dictionary, `a=1,b=2` or a sentence.
  [[nodiscard]] std::string cut_entries(std::string_view text, bool is_whole_line) const {
    std::string kept;
    for (const std::string_view entry : split(text, ",;|\t")) {
      const bool is_first = entry.data() == text.data();
      if (!holds_chosen(entry) && !is_kept_size(entry) &&
          !is_kept_name(entry, is_first && is_whole_line))
        continue;
      if (!kept.empty()) kept += *std::prev(entry.begin());
      const std::string own = holds_chosen(entry) ? cut_entry(entry) : std::string(entry);
      kept += kept.empty() && !is_first ? trimmed(own) : own;
    }
    return kept;
  }

  [[nodiscard]] std::string cut_entry(std::string_view entry) const {
    const std::vector<std::string_view> words = split(entry, " ");
    const auto is_chosen = [&](std::string_view word) { return holds_chosen(word); };
    std::vector<std::string> kept;
    for (auto word = words.begin(); word != words.end(); ++word) {
      // Padding splits into empty words, which do not count.
      const auto is_word = [](std::string_view one) { return !one.empty(); };
      const auto reaches_chosen = [&](const auto& from, const auto& end) {
        return std::ranges::any_of(std::ranges::subrange(from, end) | std::views::filter(is_word) |
                                       std::views::take(label_words + 1),
                                   is_chosen);
      };
      const bool is_near = reaches_chosen(word, words.end()) ||
                           reaches_chosen(std::reverse_iterator(word + 1), words.rend());
      const bool is_key = word + 1 != words.end() && is_chosen(word[1]) && word->ends_with(':');
      const bool is_plain = word->size() <= longest_name && word->find_first_of("=@\"'{") == npos;
      if (is_chosen(*word)) {
        kept.push_back(cut_word(*word));
      } else if (is_key || (is_near && is_plain) || is_kept_size(*word)) {
        kept.emplace_back(*word);
      }
    }
    return fmt::format("{}", fmt::join(kept, " "));
  }

  /// Text in brackets or quotes counts as one word, and the entries within it are cut in turn.
  [[nodiscard]] std::string cut_word(std::string_view word) const {
    std::size_t open = word.find_first_of("{[");
    if (word.starts_with('"') && word.find('"', 1) + 1 >= word.size()) open = 0;
    if (open == npos || holds_chosen(word.substr(0, open))) return std::string(word);
    const char closer = word[open] == '"' ? '"' : static_cast<char>(word[open] + 2);
    const std::string_view inner = word.substr(open + 1);
    const std::size_t close = inner.rfind(closer);
    const bool is_closed = close != npos && !holds_chosen(inner.substr(close));
    if (close != npos && !holds_chosen(inner.substr(0, close))) return std::string(word);
    return fmt::format("{}{}{}", word.substr(0, open + 1),
                       cut_entries(is_closed ? inner.substr(0, close) : inner, false),
                       is_closed ? std::string(1, closer) : "");
  }

  std::span<const ChosenNumber> chosen_;
  bool with_name_;
  bool with_sizes_;
};

/// Whether a line with none of the chosen numbers gives one of them its column or its caption.
bool heads_any(std::string_view line, const std::set<const Meaning*>& meanings) {
  const std::string_view words = trimmed(line, " \t:");
  if (words.empty() || (find_number(line) != npos && !unit_in(line))) return false;
  return std::ranges::any_of(meanings, [&](const Meaning* meaning) {
    const std::string_view column = meaning->column;
    const auto names = [&](std::string_view word) {
      return !word.empty() && line.find(word) != npos && line.find("\": ") == npos;
    };
    return meaning->text.starts_with(words) || names(column.substr(0, column.find(' '))) ||
           names(column.substr(column.rfind(' ') + 1));
  });
}

}  // namespace

std::string excerpt_of(std::string_view text, std::span<const ChosenNumber> chosen) {
  std::set<const Meaning*> meanings;
  for (const ChosenNumber& number : chosen) meanings.insert(number.meaning);
  meanings.erase(nullptr);
  std::string kept;
  while (!chosen.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const auto count = static_cast<std::size_t>(
        std::ranges::find_if(
            chosen, [&](const ChosenNumber& one) { return one.text.begin() > line.end(); }) -
        chosen.begin());
    if (count > 0) {
      (kept += LineCutter(chosen.first(count)).cut(line)) += '\n';
    } else if (line.empty() ? !kept.empty() && !kept.ends_with("\n\n")
                            : heads_any(line, meanings)) {
      (kept += line) += '\n';
    }
    chosen = chosen.subspan(count);
  }
  return kept;
}

}  // namespace gputrace
