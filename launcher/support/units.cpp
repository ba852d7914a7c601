#include "launcher/support/units.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>
#include <utility>

#include "launcher/support/words.h"

namespace gputrace {
namespace {

using Kind = Unit::Kind;

std::optional<double> milliseconds_in(std::string_view word) {
  static const auto spellings = [] {
    std::map<std::string, double, std::less<>> all;
    const auto add = [&](double milliseconds, std::initializer_list<std::string> prefixes) {
      for (const std::string& prefix : prefixes) {
        for (const char* stem : {"s", "sec", "secs", "second", "seconds"})
          all[prefix + stem] = milliseconds;
      }
    };
    add(1e3, {""});
    add(1, {"m", "milli"});
    add(1e-3, {"u", "\u00b5", "\u03bc", "micro"});
    add(1e-6, {"n", "nano"});
    all.insert({{"millis", 1}, {"micros", 1e-3}, {"nanos", 1e-6}});
    return all;
  }();
  const auto found = spellings.find(lower_case(word));
  return found != spellings.end() ? std::optional(found->second) : std::nullopt;
}

/// What a rate can be counted over.
std::optional<double> period_in(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "min" || lower == "minute") return 60e3;
  if (lower == "h" || lower == "hour") return 3600e3;
  return lower == "day" ? 86400e3 : milliseconds_in(word);
}

/// These scripts put no spaces between words. Longer names come first.
constexpr auto unspaced = std::to_array<TimeUnit>({{"毫秒", 1},
                                                   {"ミリ秒", 1},
                                                   {"微秒", 1e-3},
                                                   {"マイクロ秒", 1e-3},
                                                   {"纳秒", 1e-6},
                                                   {"納秒", 1e-6},
                                                   {"ナノ秒", 1e-6},
                                                   {"秒", 1e3}});

/// The word that starts `text`. It may start with either form of the micro sign.
std::string_view first_word(std::string_view text) {
  std::size_t end = text.starts_with("\u00b5") || text.starts_with("\u03bc") ? 2 : 0;
  while (end < text.size() && is_letter(text[end])) ++end;
  return text.substr(0, end);
}

int prefix_of(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower.starts_with("thousand")) return 1;
  if (lower.starts_with("billion")) return 3;
  const std::size_t at =
      lower.empty() ? std::string_view::npos : std::string_view("kmgtp").find(lower.front());
  return at == std::string_view::npos ? 0 : static_cast<int>(at) + 1;
}

bool is_multiplier(std::string_view word) {
  return (word.size() == 1 && prefix_of(word) > 0) ||
         mentions(lower_case(word), {"thousand", "million", "billion", "mega", "giga"});
}

/// "FPS", "GFLOPS", "MLUPS".
std::optional<Unit> rate_named(std::string_view word) {
  static const std::set<std::string, std::less<>> bare{"fps",   "qps", "ips",  "tps",  "sps", "rps",
                                                       "flops", "bps", "lups", "teps", "ops"};
  static const std::set<std::string, std::less<>> prefixed{"flops", "ops",  "bps",  "ibps", "lups",
                                                           "flups", "nups", "cups", "ups",  "teps",
                                                           "ips",   "sps",  "pps",  "fps",  "macs"};
  const std::string lower = lower_case(word);
  const bool is_bare = bare.contains(lower);
  if (!is_bare && (prefix_of(word) == 0 || !prefixed.contains(lower.substr(1))))
    return std::nullopt;
  return Unit{
      Kind::rate, std::string(word), 1e3, is_bare ? 0 : prefix_of(word),
      word.ends_with("OPs") || lower == "flops" || lower == "ops" || lower.ends_with("macs")};
}

/// Up to `most_words` words, and then "/s" or "per second".
std::optional<Unit> rate_at(std::string_view text, int most_words) {
  std::size_t at = 0;
  for (int words = 0; words <= most_words; ++words) {
    const std::string_view word = first_word(text.substr(at));
    if (text.substr(at).starts_with('/') || lower_case(word) == "per") {
      const std::size_t next = std::min(
          text.find_first_not_of(' ', at + std::max<std::size_t>(word.size(), 1)), text.size());
      const std::string_view last = first_word(text.substr(next));
      const std::optional<double> period = period_in(last);
      if (!period) return std::nullopt;
      // A rate such as "ns/day" is taken to count femtoseconds, and 1 ns is 1000^2 of those.
      const int prefix = milliseconds_in(first_word(text)) ? 2 : prefix_of(text);
      return Unit{Kind::rate, std::string(text.substr(0, next + last.size())), *period,
                  words > 0 ? prefix : 0};
    }
    if (word.empty()) break;
    at += word.size();
    if (text.substr(at).starts_with(' ') || text.substr(at).starts_with('-')) ++at;
  }
  return std::nullopt;
}

/// The unit that starts `text`.
std::optional<Unit> unit_at(std::string_view text, int most_words) {
  for (const auto [name, milliseconds] : unspaced) {
    if (text.starts_with(name)) return Unit{Kind::duration, std::string(name), milliseconds};
  }
  const std::string_view word = first_word(text);
  const std::optional<double> milliseconds = milliseconds_in(word);
  // "ns/day" is a rate, and "ms/step" is not.
  if (auto rate = rate_at(text, milliseconds ? 1 : most_words + (is_multiplier(word) ? 1 : 0)))
    return rate;
  if (milliseconds) return Unit{Kind::duration, std::string(word), *milliseconds};
  if (!is_multiplier(word) || word.size() >= text.size()) return rate_named(word);
  std::optional<Unit> rate = rate_named(first_word(text.substr(word.size() + 1)));
  if (rate)
    rate = Unit{Kind::rate, std::string(text.substr(0, word.size() + 1 + rate->name.size())), 1e3,
                prefix_of(word)};
  return rate;
}

bool is_other_unit(std::string_view word) {
  static const std::set<std::string, std::less<>> others{
      "b",   "kb",  "mb",  "gb",  "tb",      "kib",   "mib",    "gib",      "bytes", "x",     "hz",
      "khz", "mhz", "ghz", "min", "minutes", "hours", "cycles", "elements", "gflop", "tflop", "w"};
  return others.contains(lower_case(word));
}

/// A lone "s" is more often a variable or a plural, and "second" an ordinal.
bool is_unit_in_a_label(std::string_view word, std::string_view before) {
  if (lower_case(word) == "second") return before.ends_with('(') || before.ends_with("in ");
  if (word != "s" && word != "S") return true;
  return before.ends_with('(') || before.ends_with('[') || before.ends_with("in ") ||
         (!before.ends_with('\'') && speaks_of_time(words_of(before)));
}

/// What may stand between a number and its unit: blanks of any width, quotes, and Markdown.
std::size_t padding_length(std::string_view text) {
  constexpr auto paddings = std::to_array<std::string_view>(
      {" ", "\t", "(", "[", "\"", "'", "**", "`", "\u00a0", "\u2009", "\u202f", "\u3000"});
  for (std::size_t length = 0;;) {
    const auto* const next = std::ranges::find_if(
        paddings, [&](std::string_view one) { return text.substr(length).starts_with(one); });
    if (next == paddings.end()) return length;
    length += next->size();
  }
}

}  // namespace

bool counts_bytes(const Unit& unit) {
  static const std::regex bytes("[kKMGTP]i?B(ytes?)?(ps| ?/.*| per .*)");
  return std::regex_match(unit.name, bytes);
}

bool counts_bits(const Unit& unit) {
  static const std::regex bits("[kmgtp]i?b(its?)?(ps| ?/.*| per .*)", std::regex::icase);
  return !counts_bytes(unit) && std::regex_match(unit.name, bits);
}

bool counts_flops(const Unit& unit) {
  static const std::regex operations("[kmgtp] ?flop(s|s? ?/.*|s? per .*)", std::regex::icase);
  return std::regex_match(unit.name, operations);
}

bool counts_rounds(const Unit& unit) {
  static const std::regex rounds(
      "(it|iter|iteration|step|launch|launche|call|run|round)s?( ?/| per ).*", std::regex::icase);
  return std::regex_match(unit.name, rounds);
}

bool counts_frames(const Unit& unit) {
  static const std::regex frames("fps|frames?( ?/| per ).*", std::regex::icase);
  return std::regex_match(unit.name, frames);
}

double per_second_in(const Unit& unit) {
  return unit.milliseconds / 1e3 / std::pow(1000, unit.prefix);
}

Suffix suffix_of(std::string_view after) {
  const std::size_t start = padding_length(after);
  const std::string_view rest = after.substr(start);
  if (std::optional<Unit> unit = unit_at(rest, 3)) {
    // In "n=5 ms=3", and in "5 ms_total", the unit belongs to the next number.
    const std::string_view next = trimmed(rest.substr(unit->name.size()), "\t)]\"'");
    if (start == 0 && rest.starts_with('/') && next.starts_with('_')) return {.is_other = true};
    const bool labels_next = start > 0 && ((next.starts_with('=') && !next.starts_with("=>")) ||
                                           next.starts_with('_') || trimmed(next) == ":");
    if (labels_next) return {};
    if (mentions(unit->name, {"m/", "km/", "cm/", "mm/", "rad/"})) return {.is_other = true};
    const std::size_t length = start + unit->name.size();
    return {.unit = std::move(unit), .length = length};
  }
  const std::string_view word = first_word(rest);
  const bool labels_next = start > 0 && rest.find_first_of("=:_") == word.size();
  return {.is_other = (start == 0 && !word.empty()) ||
                      (is_other_unit(word) && !labels_next && word != "min") ||
                      rest.starts_with('%') || rest.starts_with("×")};
}

std::optional<Unit> unit_in(std::string_view label) {
  for (const auto [name, milliseconds] : unspaced) {
    const std::size_t at = label.rfind(name);
    if (at == std::string_view::npos) continue;
    const bool is_rate = label.substr(0, at).ends_with('/') || label.substr(0, at).ends_with("每");
    return Unit{is_rate ? Kind::rate : Kind::duration, (is_rate ? "/" : "") + std::string(name),
                milliseconds};
  }
  const std::string split = split_names(label);
  const std::string_view text = split;
  std::optional<Unit> found;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view word = first_word(text.substr(at));
    if (word.empty()) continue;
    // "time/ms" is a time in milliseconds.
    std::optional<Unit> unit =
        speaks_of_time(words_of(word)) ? std::nullopt : unit_at(text.substr(at), 1);
    const bool is_unit =
        unit && (unit->kind == Kind::rate || is_unit_in_a_label(word, text.substr(0, at)));
    at += is_unit ? unit->name.size() : word.size();
    if (is_unit) found = std::move(unit);
  }
  return found;
}

bool speaks_of_time(std::string_view words) {
  return mentions(words, {"time ", "times ", "timer", "timing", "took", "elapsed", "latenc",
                          "duration", "runtime", "walltime", "耗时", "时间", "用时"});
}

bool speaks_of_rate(std::string_view words) {
  return mentions(words, {"throughput", "bandwidth", "bw ", "hashrate", "speed ", "吞吐", "带宽"});
}

}  // namespace gputrace
