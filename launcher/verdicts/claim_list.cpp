#include "launcher/verdicts/claim_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

/// A longer line is not quoted whole.
constexpr std::size_t short_line = 44;

std::string squeezed(std::string_view text) {
  std::string kept;
  for (const char c : trimmed(text, " \t|,;")) {
    if (c != ' ' || !kept.ends_with(' ')) kept += c;
  }
  return kept;
}

/// A table's cell is known by its row's first cell and its column. In a line with several numbers,
/// one is known by the words before it.
std::string quote_of(const Claim& claim) {
  const Series& series = *claim.series;
  const std::string_view line = series.line_of(claim.position);
  const std::string_view text = series.text_of(claim.position);
  const std::string_view before =
      line.substr(0, static_cast<std::size_t>(text.data() - line.data()));
  const std::string_view after = line.substr(before.size() + text.size());
  const std::string number =
      std::string(text) + std::string(after.substr(0, suffix_of(after).length));
  if (!series.column.empty()) {
    const std::string_view row = trimmed(before, " \t|");
    const std::string_view key =
        row.substr(0, std::min({row.find_first_of("|,;\t"), row.find("  "), row.find(' ', 12)}));
    return squeezed(fmt::format("{} {}: {}", key, series.column, number));
  }
  const auto has_decimals = [](std::string_view part) {
    return std::ranges::adjacent_find(
               part, [](char a, char b) { return a == '.' && is_digit(b); }) != part.end();
  };
  if (before.empty() && after.empty() && !series.text.empty())
    return fmt::format("{}: {}", series.text, text);
  if (line.size() <= short_line && !has_decimals(before) && !has_decimals(after))
    return squeezed(line);
  if (!has_decimals(before)) return squeezed(std::string(before) + number);
  // The line's subject, and then the words since the number before.
  std::size_t colon = before.find(':');
  while (colon != npos && colon > 0 && is_digit(before[colon - 1]) && colon + 1 < before.size() &&
         is_digit(before[colon + 1]))
    colon = before.find(':', colon + 1);
  const std::string_view subject =
      before.substr(0, std::min(colon, before.rfind(' ', before.find('.'))));
  const std::string_view own =
      before.substr(std::min(before.size(), before.find_first_of(" ,;|/", before.rfind('.'))));
  const std::size_t pause = own.find_last_of(",;|(");
  const std::string_view words =
      own.substr(pause != std::string_view::npos ? pause + 1 : suffix_of(own).length);
  return squeezed(fmt::format("{} … {}{}", has_decimals(subject) ? "" : subject, words, number));
}

}  // namespace

JudgedClaim describe(const Claim& claim, const Outcome& outcome) {
  const Series& series = *claim.series;
  const std::vector<Number> readings = series.readings(claim.position);
  const std::string_view text = series.text_of(claim.position);
  // Of "1,234", the reading that fits.
  const double fitted =
      claim.tie != nullptr
          ? claim.tie->scale *
                (series.kind == Meaning::Kind::rate
                     ? 1 / (claim.tie->summary.milliseconds * claim.tie->summary.divisor)
                     : claim.tie->summary.milliseconds * claim.tie->summary.divisor)
          : NAN;
  return {.text = std::string(text),
          .value = readings.empty() ? NAN
                                    : std::ranges::min(readings, {},
                                                       [&](const Number& one) {
                                                         return std::abs(one.value - fitted);
                                                       })
                                          .value,
          .unit = series.unit ? series.unit->name : "",
          .is_rate = series.kind == Meaning::Kind::rate,
          .label = squeezed(series.text),
          .line = std::string(series.line_of(claim.position)),
          .quote = series.stream->is_a_file() ? fmt::format("{} ({})", quote_of(claim),
                                                            trace::base_name(series.stream->name))
                                              : quote_of(claim),
          .source = series.stream->name,

          .series = series.numbers.front().line * std::size_t{4096} +
                    series.numbers.front().offset % 4096,
          .timer = outcome.timer,
          .verdict = outcome.verdict,
          .rule = outcome.rule != nullptr ? std::string(outcome.rule->name) : "",
          .reason = outcome.reason,
          .corrected = outcome.corrected,
          .untraced = outcome.untraced};
}

ClaimList list_claims(std::span<const Claim> claims, std::span<const Outcome> outcomes) {
  ClaimList list;
  std::size_t unlisted = 0;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const bool is_confirmed = outcomes[i].verdict == ClaimVerdict::confirmed;
    if (++list.counts[outcomes[i].verdict] <=
        (is_confirmed ? most_confirmed_claims : most_other_claims)) {
      list.claims.emplace_back(describe(claims[i], outcomes[i])).position = i;
    } else if (!is_confirmed) {
      ++unlisted;
    }
  }
  if (unlisted > 0) {
    list.gap = {output_limit,
                fmt::format("{} that could not be confirmed are counted, but not listed.",
                            counted(unlisted, "printed number")),
                "print fewer timings"};
  }
  return list;
}

}  // namespace gputrace
