#include "launcher/formats/claims_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <ranges>
#include <regex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "launcher/formats/claim_groups.h"
#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "trace/library_code.h"

namespace gputrace {
namespace {

constexpr std::size_t narrowest_formula = 18;
constexpr std::size_t narrowest_quote = 12;
constexpr std::size_t widest_quote = 36;
constexpr std::size_t widest_true = 22;

fmt::text_style style_of(ClaimVerdict verdict) {
  using Colour = fmt::terminal_color;
  constexpr std::array colours{Colour::green, Colour::cyan, Colour::yellow, Colour::red};
  return fmt::emphasis::bold | fmt::fg(colours.at(static_cast<std::size_t>(verdict)));
}

/// The first few different texts that claims have in `field`.
void add_asides(Page& page, const Report& report, std::string JudgedClaim::* field,
                std::string_view lead, std::size_t most) {
  std::vector<std::string_view> shown;
  for (const JudgedClaim& claim : report.claims) {
    const std::string& text = claim.*field;
    if (text.empty() || shown.size() == most || std::ranges::count(shown, text) > 0) continue;
    shown.emplace_back(text);
    page.paragraph({std::string(lead), style_of(ClaimVerdict::unchecked)},
                   {fmt::format("{}: {}.", shorten_label(printable(claim.quote), 60), text)});
  }
}

/// Whether hardware counters could check some count of work, and have not been read yet.
bool could_be_counted(const Report& report) {
  return std::ranges::count(report.gaps, work_not_counted, &Gap::kind) == 0 &&
         std::ranges::any_of(report.claims, [](const JudgedClaim& claim) {
           const auto& [count, peak, has_zero_inputs, audit] = claim.work;
           return claim.verdict == ClaimVerdict::confirmed && peak && count && count->printed &&
                  !count->observed;
         });
}

/// "62% bf16". Empty for a refuted number, whose share of the peak means nothing.
std::string peak_text(const JudgedClaim& claim) {
  const std::optional<double> share = claim.share_of_peak();
  return share && claim.verdict != ClaimVerdict::refuted
             ? fmt::format("{} {}", percent(*share, 1), claim.work.peak.value_or(Peak{}).of)
             : "";
}

/// What the hardware's counters saw, beside the program's counts.
void add_counted_work(Page& page, const Report& report, bool is_verbose) {
  std::vector<Page::Row> rows{{{"Printed"}, {"Its count"}, {"Counted by the GPU"}}};
  constexpr std::size_t most_counts = 3;
  std::size_t rest = 0;
  for (const JudgedClaim& claim : report.claims) {
    const CountCheck count = claim.work.count.value_or(CountCheck{});
    if (count.source != CountSource::counters) continue;
    if (rows.size() > most_counts && !is_verbose) {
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

/// The estimated untraced value. Empty if an untraced run has given the real one.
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

/// For a ratio, the same ratio of the GPU's times.
std::string gpu_text(const JudgedClaim& claim) {
  if (const std::optional<double> ratio =
          claim.work.audit ? claim.work.audit->by_gpu : std::nullopt)
    return rounded(*ratio) + (claim.quote.ends_with('%') ? "%" : "x");
  const std::optional<double> ms = claim.gpu_ms();
  return ms ? gpu_time(*ms, std::ranges::any_of(claim.terms, &ClaimTerm::is_estimated)) : "";
}

Page::Row row_of(const JudgedClaim& claim) {
  return {{claim.quote},
          {untraced_text(claim)},
          {number_text(claim.alone)},
          {number_text(claim.rerun)},
          {number_text(claim.cold_cache)},
          {verdict_text(claim), style_of(claim.verdict)},
          {true_text(claim)},
          {gpu_text(claim)},
          {peak_text(claim)},
          {claim.basis ? std::string(name_of(*claim.basis)) : ""},
          {printable(claim.formula)}};
}

/// A group's row shows its last claim, such as the largest size of a sweep or the final mean.
Page::Row row_of(const ClaimGroup& group) {
  const ClaimVerdict verdict = group.verdict;
  constexpr std::size_t verdict_column = 5;
  Page::Row row(row_of(JudgedClaim{}).size());
  if (group.last != nullptr) row = row_of(*group.last);
  if (group.last != nullptr && group.count > 1)
    row[verdict_column].text = fmt::format("{} (all {})", name_of(verdict), group.count);
  if (group.last == nullptr) {
    row.front() = {fmt::format("and {} more", group.count), fmt::emphasis::faint};
    row[verdict_column] = {std::string(name_of(verdict)), style_of(verdict)};
  }
  return row;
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

/// Drops the run numbers first, so that "mean of a.cu:3-5, runs 2-9 / 20" keeps its divisor.
std::string shorten_formula(const std::string& formula, std::size_t width) {
  static const std::regex runs(R"(, (\d+ of )?runs? [-\d]+)");
  return width_of(formula) <= width ? formula
                                    : shorten(std::regex_replace(formula, runs, "…"), width);
}

/// Shortens the last column to fit. It first drops the file's name, if all timers are in one file.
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
    // The findings name the timers too, so the formula is dropped to fit the columns of `verify`.
    formula = report.reruns && room < narrowest_formula
                  ? ""
                  : shorten_formula(formula, std::max(room, narrowest_formula));
  }
}

/// Keeps the label's start, which names the row, and its last word, which names the number.
std::string shorten_middle(std::string_view label, std::size_t width) {
  constexpr std::size_t shortest_start = 8;
  const std::size_t word = label.rfind(' ', label.find_last_not_of(" :=")) + 1;
  const std::string_view last = label.substr(word);
  const bool keeps_last = word > 0 && !last.starts_with("…") &&
                          last.find_first_of("()[]") == npos &&
                          width_of(last) + shortest_start < width;
  const std::size_t room = width - 1 - (keeps_last ? width_of(last) : 0);
  const std::string_view start = keeps_last ? label.substr(0, word) : label;
  std::string cut = shorten_label(start, room);
  if (const std::size_t gap = cut.find("…"); gap != npos) cut.resize(gap + std::strlen("…"));
  return fmt::format("{} {}", cut, keeps_last ? last : "");
}

/// Keeps the number with its unit. The name of its file is dropped first.
std::string shorten_quote(const JudgedClaim& claim, std::size_t width) {
  std::string quote = printable(claim.quote);
  if (width_of(quote) <= width) return quote;
  const std::string file = printable(fmt::format(" ({})", trace::base_name(claim.source)));
  if (quote.ends_with(file)) quote.resize(quote.size() - file.size());
  const std::size_t number = quote.rfind(claim.text);
  if (width_of(quote) <= width || number == std::string::npos) return quote;
  const std::size_t end = quote.find_first_of(",;", number + claim.text.size());
  const std::string tail = shorten(quote.substr(number, end - number), 2 * width / 3);
  const std::string label = quote.substr(0, number);
  return (width_of(label + tail) <= width ? label : shorten_middle(label, width - width_of(tail))) +
         tail;
}

void fit_table(std::vector<Page::Row>& rows, std::span<const ClaimGroup> groups,
               const Report& report, bool is_brief) {
  // If the brief table is too wide, the basis column is dropped to leave room for the labels.
  std::vector<Page::Row> fitted = rows;
  fit_formulas(fitted, report);
  if (is_brief && table_width(fitted) > Page::width) {
    for (Page::Row& row : rows) row[row.size() - 2].text.clear();
  }
  fit_formulas(rows, report);
  for (Page::Row& row : rows | std::views::drop(1)) row.front().text.clear();
  const std::size_t room =
      Page::width - std::min(Page::width - narrowest_quote, table_width(rows) + 2);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    rows[i + 1].front().text = groups[i].last != nullptr ? shorten_quote(*groups[i].last, room)
                                                         : row_of(groups[i]).front().text;
  }
}

}  // namespace

void add_claims(Page& page, const Report& report, std::optional<std::size_t> most_rows) {
  if (report.claim_counts.total() == 0) return;

  std::vector<Page::Row> rows{{{"Printed"},
                               {"Untraced"},
                               {"Alone"},
                               {"With waits"},
                               {"Cold cache"},
                               {"Verdict"},
                               {"True"},
                               {"GPU time"},
                               {"Of peak"},
                               {"Basis"},
                               {"From"}}};
  const std::vector<ClaimGroup> groups = group_claims(report, most_rows);
  for (const ClaimGroup& group : groups) rows.push_back(row_of(group));
  if (page.has_a_width()) fit_table(rows, groups, report, most_rows.has_value());
  const std::string alignment = drop_empty_columns(rows, "<>>>><<><<<");
  page.table(std::move(rows), alignment, true);
}

void add_claim_notes(Page& page, const Report& report, bool is_verbose) {
  const auto hint = [&](const std::string& text) {
    page.paragraph({}, {text, fmt::emphasis::faint});
  };
  const auto count = [&](const auto& holds) {
    return static_cast<std::size_t>(std::ranges::count_if(report.claims, holds));
  };
  const std::size_t most_asides = is_verbose ? 3 : 1;
  add_counted_work(page, report, is_verbose);
  add_asides(page, report, &JudgedClaim::reason, "unchecked: ", most_asides);
  const bool asks_for_replay =
      !report.reruns && count([](const JudgedClaim& claim) {
                          return claim.verdict == ClaimVerdict::unchecked && !claim.basis;
                        }) > 0;
  if (asks_for_replay)
    hint("`gputrace verify` finds out by experiment which timer such a number comes from.");
  add_asides(page, report, &JudgedClaim::remark, "note: ", most_asides);
  if (const std::size_t slowed =
          count([](const JudgedClaim& claim) { return claim.is_slowed && !claim.alone; }))
    hint(
        fmt::format("Tracing may have moved {}. `gputrace verify` measures what the program "
                    "prints without it.",
                    counted(slowed, "number")));
  const std::size_t uncounted = count([](const JudgedClaim& claim) {
    return claim.rests_on_its_count() && claim.verdict == ClaimVerdict::confirmed;
  });
  if (uncounted > 0 && is_verbose)
    hint(fmt::format("In {}, only the time is checked. The count of work is the program's own.",
                     counted(uncounted, "number")));
  if (uncounted > 0 && could_be_counted(report) && (is_verbose || !asks_for_replay))
    hint("`gputrace verify --count-work` also checks the bytes and FLOPs in a rate.");
}

}  // namespace gputrace
