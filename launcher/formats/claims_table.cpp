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
#include "trace/library_code.h"

namespace gputrace {
namespace {

/// Of each verdict, and of one statement's numbers with that verdict.
constexpr std::size_t most_rows = 12;
constexpr std::size_t most_alike = 6;
constexpr std::size_t narrowest_formula = 28;
constexpr std::size_t widest_quote = 36;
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

/// Whether the counters could bear out some count, and have not been asked.
bool could_be_counted(const Report& report) {
  return std::ranges::count(report.gaps, work_not_counted, &Gap::kind) == 0 &&
         std::ranges::any_of(report.claims, [](const JudgedClaim& claim) {
           const auto& [count, peak, has_zero_inputs, audit] = claim.work;
           return claim.verdict == ClaimVerdict::confirmed && peak && count && count->printed &&
                  !count->observed;
         });
}

void add_footnotes(Page& page, const Report& report) {
  add_asides(page, report, &JudgedClaim::reason,
             {"unchecked: ", style_of(ClaimVerdict::unchecked)});
  if (!report.reruns && std::ranges::any_of(report.claims, [](const JudgedClaim& claim) {
        return claim.verdict == ClaimVerdict::unchecked && !claim.basis;
      }))
    page.paragraph(
        {}, {"`gputrace verify` finds out by experiment which timer such a number comes from.",
             fmt::emphasis::faint});
  add_asides(page, report, &JudgedClaim::remark, {"note: ", style_of(ClaimVerdict::unchecked)});
  if (const auto slowed = std::ranges::count_if(
          report.claims, [](const JudgedClaim& claim) { return claim.is_slowed && !claim.alone; }))
    page.paragraph({},
                   {fmt::format("Tracing may have moved {}. `gputrace verify` measures what the "
                                "program prints without it.",
                                counted(static_cast<std::size_t>(slowed), "number")),
                    fmt::emphasis::faint});
  const auto uncounted =
      static_cast<std::size_t>(std::ranges::count_if(report.claims, [](const JudgedClaim& claim) {
        return claim.rests_on_its_count() && claim.verdict == ClaimVerdict::confirmed;
      }));
  if (uncounted > 0) {
    page.paragraph(
        {},
        {fmt::format("In {}, only the time is checked. The count of work is the program's own.{}",
                     counted(uncounted, "number"),
                     could_be_counted(report) ? " `gputrace verify --count-work` checks it." : ""),
         fmt::emphasis::faint});
  }
}

/// "62% bf16". A refuted number has no share to speak of.
std::string peak_text(const JudgedClaim& claim) {
  const std::optional<double> share = claim.share_of_peak();
  return share && claim.verdict != ClaimVerdict::refuted
             ? fmt::format("{} {}", percent(*share, 1), claim.work.peak.value_or(Peak{}).of)
             : "";
}

/// What the hardware's counters saw, beside the program's counts.
void add_counted_work(Page& page, const Report& report, bool is_verbose) {
  std::vector<Page::Row> rows{{{"Printed"}, {"Its count"}, {"Counted by the GPU"}}};
  std::size_t rest = 0;
  for (const JudgedClaim& claim : report.claims) {
    const CountCheck count = claim.work.count.value_or(CountCheck{});
    if (count.source != CountSource::counters) continue;
    if (rows.size() > most_rows && !is_verbose) {
      ++rest;
      continue;
    }
    rows.push_back({{claim.quote},
                    {amount_of(count.quantity, count.printed.value_or(0))},
                    {amount_of(count.quantity, count.observed.value_or(0))}});
  }
  page.table(std::move(rows), "<>>", true, rest > 0 ? fmt::format("and {} more", rest) : "");
}

std::string number_text(const std::optional<double>& value) { return value ? rounded(*value) : ""; }

/// What the program has printed alone takes the estimate's place.
std::string untraced_text(const JudgedClaim& claim) {
  return claim.untraced && !claim.alone ? shorten("about " + rounded(*claim.untraced), widest_true)
                                        : "";
}

/// The numbers of the runs with waits and with a cold cache have columns of their own.
std::string true_text(const JudgedClaim& claim) {
  if (!claim.corrected || (!claim.corrected_by.empty() && claim.corrected_by != with_true_lengths))
    return {};
  return shorten((claim.corrected_by.empty() ? "about " : "") + rounded(*claim.corrected),
                 widest_true);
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

/// The last column gives way. First it leaves out the file, if all timers are in one.
void fit_formulas(std::vector<Page::Row>& rows, const Report& report) {
  if (table_width(rows) <= Page::width || report.timers.empty()) return;
  const std::string file = std::string(trace::base_name(*report.timers.front().stop.file)) + ':';
  const bool is_one_file = std::ranges::all_of(
      report.timers, [&](const TimerSummary& timer) { return label_of(timer).starts_with(file); });
  std::vector<Page::Row> others = rows;
  for (Page::Row& row : others) {
    row.front().text = shorten(printable(row.front().text), widest_quote);
    row.back().text.clear();
  }
  const std::size_t room = Page::width - std::min(Page::width, table_width(others) + 2);
  for (Page::Row& row : rows) {
    std::string& formula = row.back().text;
    for (std::size_t at = 0; is_one_file && (at = formula.find(file, at)) != std::string::npos;
         at += 5)
      formula.replace(at, file.size(), "line ");
    // The findings name the timers too, so the columns of `verify` come first.
    formula = report.reruns && room < narrowest_formula
                  ? ""
                  : shorten(formula, std::max(room, narrowest_formula));
  }
}

}  // namespace

void add_claims(Page& page, const Report& report, bool is_verbose) {
  if (report.claim_counts.total() == 0) return;

  std::vector<Page::Row> rows{{{"Printed"},
                               {"Untraced"},
                               {"Alone"},
                               {"With waits"},
                               {"Cold cache"},
                               {"Verdict"},
                               {"True"},
                               {"Of peak"},
                               {"By GPU times"},
                               {"Basis"},
                               {"From"}}};
  for (const ClaimVerdict verdict : all_claim_verdicts | std::views::reverse) {
    const std::vector<const JudgedClaim*> chosen = choose(report, verdict, is_verbose);
    for (const JudgedClaim* claim : chosen) {
      rows.push_back({{claim->quote},
                      {untraced_text(*claim)},
                      {number_text(claim->alone)},
                      {number_text(claim->rerun)},
                      {number_text(claim->cold_cache)},
                      {verdict_text(*claim), style_of(verdict)},
                      {true_text(*claim)},
                      {peak_text(*claim)},
                      {number_text(claim->work.audit ? claim->work.audit->by_gpu : std::nullopt)},
                      {claim->basis ? std::string(name_of(*claim->basis)) : ""},
                      {printable(claim->formula)}});
    }
    if (const std::size_t rest = report.claim_counts[verdict] - chosen.size(); rest > 0)
      rows.push_back({{fmt::format("and {} more", rest), fmt::emphasis::faint},
                      {},
                      {},
                      {},
                      {},
                      {std::string(name_of(verdict)), style_of(verdict)},
                      {},
                      {},
                      {},
                      {},
                      {}});
  }
  fit_formulas(rows, report);
  const std::string alignment = drop_empty_columns(rows, "<>>>><<<><<");
  page.table(std::move(rows), alignment, true);
  add_counted_work(page, report, is_verbose);
  add_footnotes(page, report);
}

}  // namespace gputrace
