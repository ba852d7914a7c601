#include "launcher/printed/numbers.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "launcher/printed/digits.h"
#include "launcher/printed/units.h"

namespace gputrace {
namespace {

constexpr std::size_t longest_label = 80;
constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string without_escapes(std::string_view line) {
  std::string plain;
  for (std::size_t at = line.find("\x1b["); at != npos; at = line.find("\x1b[")) {
    plain += line.substr(0, at);
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;:?", at + 2), line.size() - 1) +
                       1);
  }
  return plain += line;
}

bool is_progress_bar(std::string_view line) {
  return line.find("it/s") != npos || line.find("s/it]") != npos || line.find("s/it,") != npos ||
         line.find("%|") != npos;
}

struct Token {
  std::size_t begin;
  std::size_t end;
  std::vector<Number> readings;
};

std::vector<Token> tokens_of(std::string_view line, bool commas_part_fields) {
  std::vector<Token> tokens;
  std::size_t list_end = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool opens_fraction = line[at] == '.' && at + 1 < line.size() && is_digit(line[at + 1]) &&
                                (at == 0 || line[at - 1] == ' ');
    if (!is_digit(line[at]) && !opens_fraction) continue;
    if (at > 0 && (is_letter(line[at - 1]) || line[at - 1] == '_')) {  // Part of a name.
      while (at + 1 < line.size() && (is_digit(line[at + 1]) || line[at + 1] == '.')) ++at;
      continue;
    }
    const std::string_view rest = line.substr(at);
    std::size_t length = number_length(rest, !commas_part_fields && at >= list_end);
    std::vector<Number> readings = readings_of(rest.substr(0, length));
    if (const std::size_t first = number_length(rest, false); first < length) {
      if (readings.empty()) {  // A list, such as 1024,5.012.
        list_end = at + length;
        length = first;
        readings = readings_of(rest.substr(0, length));
      } else {  // It may still be one, as 128,256.5 is.
        const std::string_view digits = rest.substr(0, length);
        std::ranges::copy(readings_of(digits.substr(digits.rfind(',') + 1)),
                          std::back_inserter(readings));
      }
    }
    tokens.push_back({at, at + length, std::move(readings)});
    at += length - 1;
  }
  return tokens;
}

/// A line of a table, under a heading with as many fields.
class Columns {
 public:
  Columns(const std::string& heading, std::string_view line) : line_(line) {
    for (const char separator : {'\t', '|', ';', ','}) {
      const auto count = std::ranges::count(heading, separator);
      if (count == 0 || count != std::ranges::count(line, separator)) continue;
      separator_ = separator;
      boost::split(names_, heading, boost::is_from_range(separator, separator));
      return;
    }
    // A unit in brackets is part of the name before it.
    std::string joined = boost::trim_copy(heading);
    boost::replace_all(joined, " (", "_(");
    boost::replace_all(joined, " [", "_[");
    boost::split(names_, joined, boost::is_space(), boost::token_compress_on);
    if (heading.empty() || names_.size() != field_at(line.size() - 1) + 1) names_.clear();
  }

  [[nodiscard]] bool are_parted_by_commas() const { return separator_ == ','; }
  [[nodiscard]] std::string name_at(std::size_t position) const {
    return names_.empty() ? std::string() : names_[field_at(position)];
  }

 private:
  [[nodiscard]] std::size_t field_at(std::size_t position) const {
    std::size_t field = 0;
    for (std::size_t i = 0; i < position; ++i) {
      if (line_[i] == separator_ && (separator_ != ' ' || line_[i + 1] != ' ')) ++field;
    }
    return field;
  }

  std::string_view line_;
  char separator_ = ' ';
  std::vector<std::string> names_;
};

/// Where the words between two numbers stop being the first one's: "1.5 ms per step, total: 3".
std::size_t end_of_trailer(std::string_view between, bool is_last) {
  const std::size_t pause = between.find_first_of(",;|\t");
  if (pause != npos) return pause;
  return is_last ? between.size() : 0;
}

std::string pattern_of(std::string_view line, const std::vector<Token>& tokens) {
  std::string pattern;
  std::size_t from = 0;
  for (const Token& token : tokens) {
    (pattern += line.substr(from, token.begin - from)) += '#';
    from = token.end;
  }
  pattern += line.substr(from);
  std::erase(pattern, ' ');
  return pattern;
}

}  // namespace

void Output::add(std::string_view text) {
  // A longer line, such as a whole JSON document, is read in pieces.
  constexpr std::size_t longest_line = 2000;
  heading_.clear();
  while (!text.empty()) {
    std::size_t end = std::min(text.substr(0, longest_line).find_first_of("\r\n"), text.size());
    if (end > longest_line)
      end = std::min(text.substr(0, longest_line).find_last_of(", "), longest_line);
    add_line(boost::trim_copy(without_escapes(text.substr(0, end))));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void Output::add_line(std::string line) {
  if (line.empty() || line.starts_with("gputrace: ") || is_progress_bar(line)) return;
  const Columns columns(heading_, line);
  std::vector<Token> tokens = tokens_of(line, columns.are_parted_by_commas());
  if (tokens.empty()) {
    if (std::ranges::any_of(line, is_letter) && line.size() < 500) heading_ = line;
    return;
  }

  const std::size_t pattern = std::hash<std::string>{}(pattern_of(line, tokens));
  const std::string_view text = line;
  std::size_t label_start = 0;
  bool is_kept = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    const bool is_last = i + 1 == tokens.size();
    const std::string_view after =
        text.substr(token.end, is_last ? npos : tokens[i + 1].begin - token.end);
    const Suffix suffix = suffix_of(after);
    const std::size_t trailer = std::max(suffix.length, end_of_trailer(after, is_last));
    label_start = std::max(label_start, token.begin - std::min(token.begin, longest_label));
    const std::string_view before = text.substr(label_start, token.begin - label_start);
    label_start = token.end + trailer;
    if (suffix.is_other || token.readings.empty()) continue;

    const std::string lead = words_of(columns.name_at(token.begin) + ' ' + std::string(before));
    const Unit* const unit = suffix.unit != nullptr ? suffix.unit : unit_in(lead);
    if (unit == nullptr) {
      std::erase_if(token.readings,
                    [](const Number& number) { return number.significant_digits < 3; });
      if (token.readings.empty()) continue;
    }
    const auto [entry, is_new] = series_by_pattern_.try_emplace(
        std::to_string(pattern) + ' ' + std::to_string(i) + boost::erase_all_copy(lead, " "),
        series.size());
    if (is_new) {
      const bool is_stamp =
          i == 0 && boost::trim_right_copy_if(std::string(before), boost::is_any_of(" +")) == "[" &&
          after.substr(suffix.length).starts_with(']') && after.size() > suffix.length + 1;
      series.push_back(
          {lead + words_of(after.substr(0, std::min(trailer, longest_label))), is_stamp, {}});
    }
    series[entry->second].numbers.push_back(
        {std::move(token.readings), unit, static_cast<std::uint32_t>(lines.size())});
    is_kept = true;
  }
  if (is_kept) lines.push_back(std::move(line));
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it misreads boost::split

}  // namespace gputrace
