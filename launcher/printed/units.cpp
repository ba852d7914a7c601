#include "launcher/printed/units.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <set>

namespace gputrace {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_upper(c) || is_lower(c); }

const Unit* unit_named(std::string_view word) {
  static const auto spellings = [] {
    const auto& [seconds, milli, micro, nano] = all_units;
    std::map<std::string, const Unit*, std::less<>> all;
    const auto add = [&](const Unit& unit, std::initializer_list<std::string> prefixes) {
      for (const std::string& prefix : prefixes) {
        for (const char* stem : {"s", "sec", "secs", "second", "seconds"})
          all[prefix + stem] = &unit;
      }
    };
    add(seconds, {""});
    add(milli, {"m", "milli"});
    add(micro, {"u", "\u00b5", "\u03bc", "micro"});
    add(nano, {"n", "nano"});
    return all;
  }();
  const auto found = spellings.find(word);
  return found != spellings.end() ? found->second : nullptr;
}

/// These scripts put no spaces between words. Longer names come first.
constexpr std::array<std::pair<std::string_view, std::size_t>, 8> unspaced{{{"毫秒", 1},
                                                                            {"ミリ秒", 1},
                                                                            {"微秒", 2},
                                                                            {"マイクロ秒", 2},
                                                                            {"纳秒", 3},
                                                                            {"納秒", 3},
                                                                            {"ナノ秒", 3},
                                                                            {"秒", 0}}};

/// The length of the word that starts `text`. It may start with either form of the micro sign.
std::size_t word_length(std::string_view text) {
  std::size_t end = text.starts_with("\u00b5") || text.starts_with("\u03bc") ? 2 : 0;
  while (end < text.size() && is_letter(text[end])) ++end;
  return end;
}

bool is_other_unit(std::string_view word) {
  static const std::set<std::string_view> others{
      "b",       "kb",    "mb",     "gb",    "tb",     "kib",    "mib",
      "gib",     "bytes", "x",      "mhz",   "ghz",    "fps",    "min",
      "minutes", "hours", "cycles", "flops", "gflops", "tflops", "elements"};
  return others.contains(word);
}

}  // namespace

Suffix suffix_of(std::string_view after) {
  const std::size_t start = std::min(after.find_first_not_of(" \t([\"'"), after.size());
  std::string_view rest = after.substr(start);
  for (const auto& [name, unit] : unspaced) {
    if (rest.starts_with(name)) return {.unit = &all_units[unit], .length = start + name.size()};
  }
  const std::string word = boost::to_lower_copy(std::string(rest.substr(0, word_length(rest))));
  rest.remove_prefix(word.size());
  // In "n=5 ms=3", and in "5 ms_total", the word belongs to the next number.
  const bool labels_next = start > 0 && (rest.starts_with('=') || rest.starts_with('_'));
  if (const Unit* const unit = unit_named(word); unit != nullptr && !labels_next) {
    return {.unit = unit, .length = start + word.size()};
  }
  const bool is_attached = start == 0 && !word.empty();
  return {.is_other = is_attached || is_other_unit(word) || rest.starts_with('%') ||
                      rest.starts_with("/s")};
}

const Unit* unit_in(std::string_view label) {
  for (const auto& [name, unit] : unspaced) {
    const std::size_t at = label.rfind(name);
    if (at == std::string_view::npos) continue;
    const std::string_view before = label.substr(0, at);
    return before.ends_with('/') || before.ends_with("每") ? nullptr : &all_units[unit];
  }
  const Unit* found = nullptr;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const std::string_view word = label.substr(at, word_length(label.substr(at)));
    const std::string_view before = label.substr(0, at);
    at += word.size();
    const Unit* const unit = unit_named(word);
    // Not "GB/s", "per sec", "kernel's", "kernel(s)" or "the second run".
    const bool is_plural =
        word == "s" &&
        (before.ends_with('\'') ||
         (before.ends_with('(') && !before.ends_with(" (") && !before.ends_with("time(")));
    if (unit == nullptr || is_plural || word == "second") continue;
    found = before.ends_with('/') || before.ends_with("per ") ? nullptr : unit;
  }
  return found;
}

std::string words_of(std::string_view text) {
  std::string words;
  char previous = ' ';
  for (const char c : text) {
    if (is_upper(c) && is_lower(previous)) words += ' ';
    words += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    if (c == '_') words.back() = ' ';
    previous = c;
  }
  return words;
}

bool mentions(std::string_view label, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) {
    for (auto at = label.find(stem); at != std::string_view::npos; at = label.find(stem, at + 1)) {
      if (at == 0 || !is_letter(label[at - 1]) || !is_letter(stem.front())) return true;
    }
    return false;
  });
}

}  // namespace gputrace
