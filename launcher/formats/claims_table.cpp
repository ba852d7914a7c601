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

/// The first few different texts that claims have in `field`.
void add_asides(Page& page, const Report& report, std::string JudgedClaim::* field,
                const Page::Cell& lead) {
  std::vector<std::string_view> shown;
  for (const JudgedClaim& claim : report.claims) {
    const std::string& text = claim.*field;
    if (text.empty() || shown.size() == 3 || std::ranges::count(shown, text) > 0) continue;
    shown.emplace_back(text);
    page.paragraph(lead, {fmt::format("{}: {}.", shorten(printable(claim.quote), 60), text)});
  }
}

void add_footnotes(Page& page, const Report& report) {
  add_asides(page, report, &JudgedClaim::reason,
             {"unchecked: ", style_of(ClaimVerdict::unchecked)});
  add_asides(page, report, &JudgedClaim::remark, {"note: ", style_of(ClaimVerdict::unchecked)});
  if (std::ranges::any_of(report.claims,
                          [](const JudgedClaim& claim) { return claim.untraced && !claim.alone; }))
    page.paragraph({},
                   {"Tracing slowed the program. Untraced estimates its numbers without that, and "
                    "`gputrace verify` measures them.",
                    fmt::emphasis::faint});
  if (std::ranges::any_of(report.claims, [](const JudgedClaim& claim) {
        return claim.is_rate && claim.verdict == ClaimVerdict::confirmed;
      }))
    page.paragraph({},
                   {"In a rate, only the time is checked. The count of work is the program's own.",
                    fmt::emphasis::faint});
}

std::string number_text(const std::optional<double>& value) { return value ? rounded(*value) : ""; }

/// What the program has printed alone takes the estimate's place.
std::string untraced_text(const JudgedClaim& claim) {
  return claim.untraced && !claim.alone ? shorten("about " + rounded(*claim.untraced), widest_true)
                                        : "";
}

/// A number that the program has printed itself has a column of its own.
std::string true_text(const JudgedClaim& claim) {
  const bool is_estimate =
      claim.corrected && claim.corrected != claim.rerun && claim.corrected != claim.cold_cache;
  return is_estimate ? shorten(printable("about " + rounded(*claim.corrected)), widest_true) : "";
}

/// Without the columns that are empty below their heading.
std::size_t table_width(const std::vector<Page::Row>& rows) {
  std::size_t total = 0;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto width = [&](const Page::Row& row) { return width_of(printable(row[column].text)); };
    const std::size_t widest = width(std::ranges::max(rows | std::views::drop(1), {}, width));
    if (widest > 0) total += std::max(widest, width(rows.front())) + (total > 0 ? 2 : 0);
  }
  return total;
}

/// Leaves out the columns that are empty below their heading, and returns the others' alignment.
std::string drop_empty_columns(std::vector<Page::Row>& rows, std::string alignment) {
  for (std::size_t column = alignment.size(); column-- > 0;) {
    const auto is_empty = [&](const Page::Row& row) { return row[column].text.empty(); };
    if (!std::ranges::all_of(rows | std::views::drop(1), is_empty)) continue;
    for (Page::Row& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    alignment.erase(column, 1);
  }
  return alignment;
}

}  // namespace

void add_claims(Page& page, const Report& report, bool is_verbose) {
  if (report.claim_counts.total() == 0) return;
  const std::vector<std::string> titles = titles_of(report.timers);

  std::vector<Page::Row> rows{{{"Printed"},
                               {"Untraced"},
                               {"Alone"},
                               {"With waits"},
                               {"Cold cache"},
                               {"Verdict"},
                               {"True"},
                               {"Timer"}}};
  for (const ClaimVerdict verdict : all_claim_verdicts | std::views::reverse) {
    const std::vector<const JudgedClaim*> chosen = choose(report, verdict, is_verbose);
    for (const JudgedClaim* claim : chosen) {
      rows.push_back(
          {{claim->quote},
           {untraced_text(*claim)},
           {number_text(claim->alone)},
           {number_text(claim->rerun)},
           {number_text(claim->cold_cache)},
           {verdict_text(*claim), style_of(verdict)},
           {true_text(*claim)},
           {claim->timer ? shorten_start(printable(titles[*claim->timer]), widest_title) : ""}});
    }
    if (const std::size_t rest = report.claim_counts[verdict] - chosen.size(); rest > 0)
      rows.push_back({{fmt::format("and {} more", rest), fmt::emphasis::faint},
                      {},
                      {},
                      {},
                      {},
                      {std::string(name_of(verdict)), style_of(verdict)},
                      {},
                      {}});
  }
  // The findings name the timers too, so that column gives way to those of the other runs.
  if (report.experiment && table_width(rows) > Page::width) {
    for (Page::Row& row : rows) row.back().text.clear();
  }
  const std::string alignment = drop_empty_columns(rows, "<>>>><<<");
  page.table(std::move(rows), alignment, true);
  add_footnotes(page, report);
}

}  // namespace gputrace
