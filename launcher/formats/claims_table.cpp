#include "launcher/formats/claims_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "launcher/support/text.h"

namespace gputrace {
namespace {

/// Of each verdict, and of one statement's numbers with that verdict.
constexpr std::size_t most_rows = 12;
constexpr std::size_t most_alike = 6;
constexpr std::size_t widest_title = 30;
constexpr std::size_t widest_true = 22;

fmt::text_style style_of(ClaimVerdict verdict) {
  using Colour = fmt::terminal_color;
  constexpr std::array colours{Colour::green, Colour::cyan, Colour::yellow, Colour::red};
  return fmt::emphasis::bold | fmt::fg(colours.at(static_cast<std::size_t>(verdict)));
}

/// Every statement that prints gets a row before any gets a second.
std::vector<const JudgedClaim*> choose(const Report& report, ClaimVerdict verdict,
                                       bool is_verbose) {
  std::map<std::size_t, std::size_t> seen;
  std::multimap<std::size_t, const JudgedClaim*> by_turn;
  for (const JudgedClaim& claim : report.claims) {
    if (claim.verdict == verdict) by_turn.emplace(seen[claim.series]++, &claim);
  }
  std::vector<const JudgedClaim*> chosen;
  for (const auto& [turn, claim] : by_turn) {
    if (!is_verbose && by_turn.size() > most_rows &&
        (chosen.size() == most_rows || turn == most_alike))
      break;
    chosen.push_back(claim);
  }
  std::ranges::sort(chosen);
  return chosen;
}

void add_footnotes(Page& page, const Report& report) {
  std::vector<std::string_view> reasons;
  for (const JudgedClaim& claim : report.claims) {
    if (claim.reason.empty() || reasons.size() == 3 ||
        std::ranges::count(reasons, claim.reason) > 0)
      continue;
    reasons.emplace_back(claim.reason);
    page.paragraph({"unchecked: ", style_of(ClaimVerdict::unchecked)},
                   {fmt::format("{}: {}.", shorten(printable(claim.quote), 60), claim.reason)});
  }
  if (std::ranges::any_of(report.claims, [](const JudgedClaim& claim) {
        return claim.is_rate && claim.verdict == ClaimVerdict::confirmed;
      }))
    page.paragraph({},
                   {"In a rate, only the time is checked. The count of work is the program's own.",
                    fmt::emphasis::faint});
}

}  // namespace

void add_claims(Page& page, const Report& report, bool is_verbose) {
  const std::vector<std::string> titles = titles_of(report.timers);
  std::vector<Page::Row> rows{{{"Printed"}, {"Verdict"}, {"True"}, {"Timer"}}};
  for (const ClaimVerdict verdict : all_claim_verdicts | std::views::reverse) {
    const Page::Cell name{std::string(name_of(verdict)), style_of(verdict)};
    const std::vector<const JudgedClaim*> chosen = choose(report, verdict, is_verbose);
    for (const JudgedClaim* claim : chosen) {
      rows.push_back(
          {{claim->quote},
           name,
           {claim->corrected
                ? shorten(printable("about " + rounded(*claim->corrected)), widest_true)
                : ""},
           {claim->timer ? shorten_start(printable(titles[*claim->timer]), widest_title) : ""}});
    }
    if (const std::size_t rest = report.claim_counts[verdict] - chosen.size(); rest > 0)
      rows.push_back({{fmt::format("and {} more", rest), fmt::emphasis::faint}, name, {}, {}});
  }
  // Nothing is true but what was printed, if all is confirmed.
  const bool has_true = std::ranges::any_of(
      report.claims, [](const JudgedClaim& claim) { return claim.corrected.has_value(); });
  for (Page::Row& row : rows) {
    if (!has_true) row.erase(row.begin() + 2);
  }
  page.table(std::move(rows), has_true ? "<<<<" : "<<<", true);
  add_footnotes(page, report);
}

}  // namespace gputrace
