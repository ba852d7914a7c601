#include "launcher/ties/rows.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <regex>
#include <set>
#include <vector>

#include "launcher/output/timestamp.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr std::size_t most_rows = 256;
constexpr std::size_t longest_name = 80;
constexpr int most_lines_above = 4;

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

/// Where the first number starts that has decimals or a unit of time or rate, or npos.
std::size_t first_measure_in(std::string_view line) {
  std::vector<Token> tokens;
  find_tokens(line, true, tokens);
  for (const Token token : tokens) {
    const bool is_in_name = token.begin > 0 && line.substr(0, token.begin).find(' ') == npos &&
                            line.substr(0, token.begin).find('/') != npos;
    if (!is_in_name && (line.substr(token.begin, token.end - token.begin).find('.') != npos ||
                        suffix_of(line.substr(token.end)).unit))
      return token.begin;
  }
  return npos;
}

std::string_view without_timestamp(std::string_view line) {
  return line.substr(timestamp_length(line));
}

std::string tidied(std::string_view text) {
  std::string kept;
  for (const char c : text.substr(0, longest_name)) {
    const bool is_blank = std::string_view(" \t|\"{").find(c) != npos;
    if (!is_blank || !kept.ends_with(' ')) kept += is_blank ? ' ' : c;
  }
  kept.erase(kept.find_last_not_of(" ,;:=-(") + 1);
  return std::string(trimmed(kept, " ,;:=-"));
}

/// The nearest line above that has numbers, but no decimals and no unit of time or rate.
std::string_view size_above(std::string_view text, std::size_t line_start) {
  for (int i = 0; i < most_lines_above && line_start > 1; ++i) {
    const std::size_t end = line_start - 1;
    line_start = text.rfind('\n', end - 1) + 1;
    const std::string_view line = without_timestamp(text.substr(line_start, end - line_start));
    if (has_digit(line) && first_measure_in(line) == npos) return line;
  }
  return {};
}

/// The row's name: the words before the first measured number in the claim's line, without a log's
/// timestamp. If they contain no number, a line just above that has one is used instead, such as "N
/// = 1024".
std::string row_of(const Place& claim) {
  const std::string_view text = claim.series->stream->text;
  const std::size_t offset = claim.number().offset;
  const std::size_t line_start = text.rfind('\n', offset) + 1;
  const std::string_view before = without_timestamp(text.substr(line_start, offset - line_start));
  std::string own = tidied(before.substr(0, first_measure_in(before)));
  if (has_digit(own) || claim.series->size() < 2) return own;
  const std::string above = tidied(size_above(text, line_start));
  return above.empty() ? own : above;
}

/// Whether the names only count iterations: "step 3", or names that differ only in a number that
/// goes up by one.
bool number_rounds(const std::vector<std::string>& names) {
  static const std::regex digits(R"(\d+)");
  if (label_of(std::regex_replace(names.front(), digits, "#")).numbers_rounds) return true;
  const auto counts_up = [](const std::string& a, const std::string& b) {
    if (std::regex_replace(a, digits, "") != std::regex_replace(b, digits, "")) return false;
    auto at = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    while (at > 0 && is_digit(a[at - 1])) --at;
    long long first = -1;
    long long second = -1;
    std::from_chars(a.data() + at, a.data() + a.size(), first);
    std::from_chars(b.data() + at, b.data() + b.size(), second);
    return first >= 0 && second - 1 == first;
  };
  return names.size() > 2 && counts_up(names[0], names[1]) && counts_up(names[1], names[2]);
}

/// A warm-up takes the name of the next run with the same work, or else that of the next run.
void name_warm_ups(const Candidate& timer, std::string next, std::vector<std::string>& names) {
  std::map<Candidate::WorkKey, std::string> next_alike;
  for (std::uint32_t i = timer.size(); i-- > 0;) {
    std::string& alike = next_alike[timer.work_key(i, true)];
    if (names[i].empty()) names[i] = alike.empty() ? next : alike;
    next = alike = names[i];
  }
}

/// Names each run after the row of the first claim on it. A claim that overlaps an earlier claim is
/// skipped. Means and sums go first, since they prove all their runs while a minimum proves only
/// one. A claim on all the runs goes last.
std::vector<std::string> names_for(const Candidate& timer, std::vector<const Claim*> claims) {
  std::ranges::stable_sort(claims, {}, [&](const Claim* claim) {
    const Formula& runs = claim->tie->summary.formula;
    return std::pair(runs.size() == timer.size(),
                     runs.size() == 1 || runs.statistic > Statistic::sum);
  });
  std::vector<std::string> names(timer.size());
  for (const Claim* claim : claims) {
    const Formula& runs = claim->tie->summary.formula;
    auto own = std::views::iota(runs.first, runs.last) |
               std::views::transform([&](std::uint32_t i) -> std::string& {
                 return names[runs.candidate->position_in_whole(i)];
               });
    if (claim->series->stream == claims.front()->series->stream &&
        std::ranges::all_of(own, &std::string::empty))
      std::ranges::fill(own, row_of(*claim));
  }
  std::vector<std::string> rows;
  std::ranges::unique_copy(
      names | std::views::filter([](const auto& name) { return !name.empty(); }),
      std::back_inserter(rows));
  if (rows.empty() || number_rounds(rows)) return {};
  name_warm_ups(timer, rows.back(), names);
  return names;
}

}  // namespace

RowNames name_rows(std::span<const Claim> claims) {
  constexpr std::uint32_t most_runs = 100'000;
  std::map<const Candidate*, std::vector<const Claim*>> by_timer;
  for (const Claim& claim : claims) {
    if (claim.tie != nullptr && !claim.is_tied_by_replay() && !claim.tie->summary.terms &&
        claim.series->size() <= most_rows)
      by_timer[&claim.tie->summary.formula.candidate->whole()].push_back(&claim);
  }
  RowNames all;
  for (auto& [timer, own] : by_timer) {
    if (timer->size() <= most_runs && own.size() <= 8 * most_rows)
      all[timer] = names_for(*timer, std::move(own));
  }
  return all;
}

}  // namespace gputrace
