#include "launcher/report/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "launcher/report/page.h"
#include "launcher/report/text.h"
#include "launcher/rules/words.h"

namespace gputrace {
namespace {

/// The JSON report has the rest.
constexpr std::size_t most_work_rows = 15;
constexpr std::size_t widest_work_name = 60;
constexpr std::size_t widest_range_name = 24;

fmt::text_style bold(fmt::terminal_color colour) { return fmt::emphasis::bold | fmt::fg(colour); }

fmt::text_style style_of(Severity severity) {
  if (severity == Severity::note) return bold(fmt::terminal_color::cyan);
  return bold(severity == Severity::error ? fmt::terminal_color::red : fmt::terminal_color::yellow);
}

Page::Cell lead_of(std::string_view label) {
  return {fmt::format("   {:<10}", label), fmt::emphasis::faint};
}

void detail(Page& page, std::string_view label, const std::string& text) {
  page.paragraph(lead_of(label), {text});
}

std::string gpu_ran(const Finding& finding, double busy_ms) {
  if (finding.main_work.empty()) return duration(busy_ms);
  return fmt::format("{}{} in {}", duration(busy_ms),
                     finding.has_other_work ? ", the longest part" : "",
                     shorten(printable(finding.main_work), widest_work_name));
}

/// The largest parts first, down to half a percent.
void add_split(Page& page, const Split& split) {
  auto parts = all_parts;
  std::ranges::stable_sort(parts, std::greater(),
                           [&](const PartName& name) { return split[name.part]; });
  std::string_view label = "split";
  for (const PartName& name : parts) {
    const double share = split[name.part] / split.total();
    if (share < 0.005) break;
    detail(
        page, std::exchange(label, ""),
        fmt::format("{:>4.0f}% {:>12}  {}", 100 * share, duration(split[name.part]), name.words));
  }
}

void add_finding(Page& page, const Finding& finding) {
  page.paragraph({fmt::format("{}: ", name_of(finding.severity)), style_of(finding.severity)},
                 {fmt::format("{}: {} [{}]", finding.location.label(), finding.explanation.title,
                              finding.rule),
                  fmt::emphasis::bold});
  if (!finding.source.empty()) {
    page.line({fmt::format("   {} | ", finding.location.line), fmt::emphasis::faint},
              {finding.source});
  }
  page.paragraph({"   "}, {finding.explanation.message});
  if (finding.timer_runs > 1) {
    detail(page, "seen", fmt::format("in {} of {} runs", finding.count, finding.timer_runs));
  } else if (finding.count > 1) {
    detail(page, "seen", counted(finding.count, "time"));
  }
  if (!finding.printed.empty()) page.line(lead_of("printed"), {finding.printed});
  if (const auto reported = finding.times.reported_ms) detail(page, "timer", duration(*reported));
  if (const double busy = finding.times.gpu_busy_ms.value_or(0); busy > 0) {
    detail(page, "GPU ran", gpu_ran(finding, busy));
  }
  if (finding.explanation.split) add_split(page, *finding.explanation.split);
  detail(page, "fix", finding.explanation.fix);
  page.blank_line();
}

std::string label_of(const TimerSummary& timer) {
  const bool is_range = timer.start.line > 0 && timer.start.file == timer.stop.file &&
                        timer.start.line < timer.stop.line;
  const std::string place =
      is_range ? fmt::format("{}-{}", timer.start.label(), timer.stop.line) : timer.stop.label();
  return timer.name.empty()
             ? place
             : fmt::format("{} ({})", place, shorten(printable(timer.name), widest_range_name));
}

std::string or_unknown(std::optional<double> ms) { return ms ? duration(*ms) : "unknown"; }

/// Ends a table.
void add_rest(Page& page, std::size_t hidden, std::string_view noun) {
  if (hidden > 0)
    page.paragraph({}, {fmt::format("and {}, which --json lists", counted(hidden, noun))});
  page.blank_line();
}

void add_timers(Page& page, const Report& report) {
  if (report.timers.empty()) return;
  std::vector<Page::Row> rows{
      {{"Timer"}, {"Kind"}, {"Runs"}, {"Program says"}, {"GPU busy"}, {"Verdict"}}};
  for (const TimerSummary& timer : report.timers) {
    const auto& [reported, busy, span] = timer.times;
    rows.push_back({{label_of(timer)},
                    {timer.kind == TimerKind::host_clock ? "host" : "event"},
                    {std::to_string(timer.count)},
                    {reported ? duration(*reported) : "no value"},
                    {or_unknown(busy)},
                    {timer.verdict, timer.verdict == verdict_ok ? bold(fmt::terminal_color::green)
                                                                : style_of(timer.severity)}});
  }
  page.table(std::move(rows), "<<>>><", true);
  page.blank_line();
}

void add_distributions(Page& page, const Report& report) {
  std::vector<Page::Row> rows{
      {{"GPU busy, by run"}, {"Mean"}, {"First"}, {"Later: min"}, {"max"}, {"std dev"}}};
  for (const TimerSummary& timer : report.timers) {
    const auto [first, mean, later] = timer.gpu_busy.value_or(Distribution{});
    if (!later || !later->deviation) continue;
    rows.push_back({{label_of(timer)},
                    {duration(mean)},
                    {duration(first)},
                    {duration(later->min)},
                    {duration(later->max)},
                    {duration(*later->deviation)}});
  }
  if (rows.size() == 1) return;
  page.table(std::move(rows), "<>>>>>", true);
  page.blank_line();
}

void add_work(Page& page, const Report& report) {
  if (report.kernels.empty() && report.copies.empty()) return;
  std::vector<Page::Row> rows{
      {{"Kernel or copy"}, {"Calls"}, {"Total"}, {"Median"}, {"Min"}, {"Max"}}};
  const std::size_t shown = std::min(report.kernels.size(), most_work_rows);
  for (const auto part : {std::span(report.kernels).first(shown), std::span(report.copies)}) {
    for (const WorkSummary& work : part) {
      rows.push_back({{work.name},
                      {std::to_string(work.count)},
                      {duration(work.total_ms)},
                      {duration(work.median_ms)},
                      {duration(work.min_ms)},
                      {duration(work.max_ms)}});
    }
  }
  page.table(std::move(rows), "<>>>>>", false);
  add_rest(page, report.kernels.size() - shown, "more kernel");
}

void add_ranges(Page& page, const Report& report) {
  if (report.ranges.empty()) return;
  std::vector<Page::Row> rows{
      {{"NVTX range"}, {"Calls"}, {"Host total"}, {"GPU total"}, {"GPU median"}}};
  const std::size_t shown = std::min(report.ranges.size(), most_work_rows);
  for (const RangeSummary& range : std::span(report.ranges).first(shown)) {
    rows.push_back({{range.name},
                    {std::to_string(range.count)},
                    {duration(range.host_total_ms)},
                    {or_unknown(range.gpu_total_ms)},
                    {or_unknown(range.gpu_median_ms)}});
  }
  page.table(std::move(rows), "<>>>>", false);
  add_rest(page, report.ranges.size() - shown, "more range");
}

void add_conditions(Page& page, const Report& report) {
  if (report.timers.empty() || report.conditions.samples > 0) return;
  page.paragraph({}, {fmt::format("Throttling and other users of the GPU are unknown: {}.",
                                  report.conditions.unknown_because),
                      fmt::emphasis::faint});
}

void add_gaps(Page& page, const Report& report) {
  for (const Gap& gap : report.gaps) {
    page.paragraph({"gap: ", style_of(Severity::warning)},
                   {fmt::format("{} [{}]", gap.message, gap.kind)});
    detail(page, "remedy", gap.remedy);
    page.blank_line();
  }
  if (std::ranges::any_of(report.timers, [](const auto& timer) { return timer.stop.line == 0; })) {
    page.paragraph({}, {"Build with -g to see source lines in place of offsets."});
  }
}

Page::Cell verdict_of(const Report& report) {
  const std::size_t all = report.timers.size();
  std::vector<std::string> parts;
  const auto add = [&](std::ptrdiff_t count, std::string_view what) {
    if (count == 0) return;
    const std::string of_all = parts.empty() ? fmt::format(" of {}", counted(all, "timer")) : "";
    parts.push_back(fmt::format("{}{} {} {}", count, of_all, count == 1 ? "is" : "are", what));
  };
  const auto errors = std::ranges::count(report.timers, Severity::error, &TimerSummary::severity);
  add(errors, "wrong");
  add(std::ranges::count(report.timers, Severity::warning, &TimerSummary::severity), "suspect");
  add(std::ranges::count(report.timers, verdict_unverified, &TimerSummary::verdict), "unverified");

  fmt::text_style style = style_of(errors > 0 ? Severity::error : Severity::warning);
  if (all == 0) {
    if (report.gaps.empty()) style = {};
    parts.emplace_back(report.used_gpu ? "no GPU timer was found" : "no GPU use was seen");
  } else if (parts.empty()) {
    if (report.gaps.empty()) style = bold(fmt::terminal_color::green);
    parts.push_back(all == 1 ? "the timer is right" : fmt::format("all {} timers are right", all));
    if (!report.gaps.empty()) parts.back() += " as far as was seen";
  }
  std::string text = fmt::format("{}", fmt::join(parts, ", "));
  if (report.order_only && all > 0) text += " (by order alone)";
  if (!report.gaps.empty())
    text += fmt::format("; the report has {}", counted(report.gaps.size(), "gap"));
  return {text, style};
}

}  // namespace

std::string terminal_report(const Report& report, bool in_colour) {
  Page page(in_colour);
  if (report.used_gpu || !report.gaps.empty()) page.blank_line();
  for (const Finding& finding : report.findings) add_finding(page, finding);
  add_timers(page, report);
  add_distributions(page, report);
  add_work(page, report);
  add_ranges(page, report);
  add_gaps(page, report);
  add_conditions(page, report);
  page.paragraph({"gputrace: ", fmt::emphasis::bold}, verdict_of(report));
  return page.text();
}

}  // namespace gputrace
