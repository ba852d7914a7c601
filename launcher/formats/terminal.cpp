#include "launcher/formats/terminal.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/formats/claims_table.h"
#include "launcher/formats/finding_blocks.h"
#include "launcher/formats/lines_table.h"
#include "launcher/formats/work_tables.h"
#include "launcher/support/text.h"
#include "launcher/verdicts/last_line.h"

namespace gputrace {
namespace {

/// The brief report's limit, not counting errors, warnings, gaps and the table of --lines.
constexpr std::size_t most_lines = 20;
constexpr std::size_t fewest_rows = 3;
/// A table's heading, and the blank line after it.
constexpr std::size_t frame_of_table = 2;
/// With --verbose. The JSON report has the rest.
constexpr std::size_t most_work_rows = 15;
constexpr std::size_t all_rows = std::numeric_limits<std::ptrdiff_t>::max();

void add_sampling_note(Page& page, const Report& report) {
  std::size_t all = 0;
  std::size_t measured = 0;
  for (const auto* const part : {&report.kernels, &report.copies}) {
    for (const WorkSummary& work : *part) {
      all += work.count();
      measured += work.lengths.size();
    }
  }
  if (measured == all) return;
  page.paragraph({}, {fmt::format("~ marks an estimate: {} of {} calls were timed. "
                                  "--every-kernel times them all.",
                                  measured, all),
                      fmt::emphasis::faint});
}

void add_footnotes(Page& page, const Report& report, bool is_verbose) {
  const auto add = [&](const std::string& text) {
    page.paragraph({}, {text, fmt::emphasis::faint});
  };
  if (std::ranges::any_of(report.timers, [](const auto& timer) { return timer.stop.line == 0; }))
    add("Build with -g to see source lines in place of offsets.");
  add_sampling_note(page, report);
  if (is_verbose && !report.timers.empty() && report.conditions.samples == 0)
    add(fmt::format("Throttling and sharing are unknown: {}.", report.conditions.unknown_because));
}

void add_verdict(Page& page, const Report& report) {
  const auto [text, mood] = verdict_of(report);
  const std::array styles{fmt::text_style(),
                          fmt::emphasis::bold | fmt::fg(fmt::terminal_color::green),
                          style_of(Severity::warning), style_of(Severity::error)};
  page.conclusion({text, styles.at(static_cast<std::size_t>(mood))});
}

void add_ending(Page& page, const Report& report, const TerminalOptions& options) {
  add_claim_notes(page, report, options.is_verbose);
  add_footnotes(page, report, options.is_verbose);
  if (!options.verify_command.empty()) {
    page.paragraph({}, {"To have the program print its true numbers, and to get a patch, run:"});
    page.verbatim("   " + options.verify_command);
  }
  add_verdict(page, report);
}

/// The main table, in about `rows` rows: the claims, or else the timers, or else the ranges.
void add_answer(Page& page, const Report& report, std::size_t rows) {
  if (report.claim_counts.total() > 0) return add_claims(page, report, rows);
  // The line that counts the rest takes a row's place.
  const auto fitted = [&](std::size_t all) { return all > rows ? rows - 1 : rows; };
  if (!report.timers.empty()) return add_timers(page, report, fitted(report.timers.size()));
  add_ranges(page, report, fitted(report.ranges.size()));
}

void add_everything(Page& page, const Report& report, const TerminalOptions& options) {
  add_findings(page, report, Severity::note);
  add_all_work(page, report, most_work_rows);
  add_ranges(page, report, most_work_rows);
  if (options.shows_lines) add_lines_table(page, report, true);
  add_timers(page, report, all_rows);
  add_distributions(page, report, true);
  add_gaps(page, report);
  add_claims(page, report, std::nullopt);
  add_ending(page, report, options);
}

/// The tables are sized to fit the lines that remain after the notes.
void add_brief(Page& page, const Report& report, bool in_colour, const TerminalOptions& options) {
  add_findings(page, report, Severity::warning);
  add_gaps(page, report);
  Page ending(in_colour);
  add_distributions(ending, report, false);
  add_brief_notes(ending, report);
  add_ending(ending, report, options);
  const auto rows_beside = [&](std::size_t lines) {
    return most_lines - std::min(most_lines, 1 + ending.line_count() + lines + frame_of_table);
  };
  Page answer(in_colour);
  add_answer(answer, report, std::max(fewest_rows, rows_beside(fewest_rows + frame_of_table)));
  page.include(answer);
  const std::size_t room = rows_beside(answer.line_count());
  if (options.shows_lines) {
    add_lines_table(page, report, false);
  } else {
    add_timed_work(page, report, report.claims.empty() ? room : std::min(room, fewest_rows));
  }
  page.include(ending);
}

}  // namespace

std::string terminal_report(const Report& report, bool in_colour, const TerminalOptions& options) {
  Page page(in_colour);
  if (report.used_gpu || !report.gaps.empty()) page.blank_line();
  if (options.is_verbose) {
    add_everything(page, report, options);
  } else {
    add_brief(page, report, in_colour, options);
  }
  return page.text();
}

std::string quiet_report(const Report& report, bool in_colour) {
  Page page(in_colour);
  add_findings(page, report, Severity::warning);
  add_gaps(page, report);
  if (!page.text().empty() || report.timers.empty()) add_verdict(page, report);
  return page.text();
}

std::string markdown_report(const Report& report, bool shows_lines) {
  Page page = Page::in_markdown();
  add_verdict(page, report);
  add_answer(page, report, most_lines / 2);
  Page faults(false);
  add_findings(faults, report, Severity::warning);
  add_gaps(faults, report);
  page.include(faults);
  if (shows_lines) add_lines_table(page, report, false);
  Page whole(false);
  add_everything(whole, report, {.is_verbose = true, .shows_lines = shows_lines});
  page.begin_details("The whole report");
  page.include(whole);
  page.end_details();
  return page.text();
}

}  // namespace gputrace
