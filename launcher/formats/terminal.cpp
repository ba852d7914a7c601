#include "launcher/formats/terminal.h"

#include <fmt/format.h>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <utility>

#include "launcher/formats/claims_table.h"
#include "launcher/formats/lines_table.h"
#include "launcher/support/text.h"
#include "launcher/symbols/kernel_names.h"
#include "launcher/verdicts/last_line.h"
#include "launcher/verdicts/medians.h"

namespace gputrace {
namespace {

/// The JSON report has the rest.
constexpr std::size_t most_work_rows = 15;
constexpr std::size_t most_brief_work_rows = 5;

KernelNames kernel_names_in(const Report& report) {
  std::vector<std::string> names(report.kernels.size());
  std::ranges::transform(report.kernels, names.begin(), &WorkSummary::name);
  return KernelNames(names);
}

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

std::string gpu_ran(const Finding& finding, const std::string& busy, const KernelNames& names) {
  if (finding.main_work.empty()) return busy;
  return fmt::format("{}{} in {}", busy, finding.has_other_work ? ", the longest part" : "",
                     names.of(finding.main_work));
}

/// The largest parts first, down to half a percent.
void add_split(Page& page, const Split& split) {
  auto parts = all_parts;
  std::ranges::stable_sort(parts, std::greater(),
                           [&](const PartName& name) { return split[name.part]; });
  std::string_view label = "split";
  for (const PartName& name : parts) {
    const double share = split[name.part] / split.total();
    if (!(share >= 0.005)) break;
    detail(
        page, std::exchange(label, ""),
        fmt::format("{:>4.0f}% {:>12}  {}", 100 * share, duration(split[name.part]), name.words));
  }
}

/// "0-3, 7".
std::string list_of(const std::vector<RankTimes>& ranks) {
  std::vector<std::string> parts;
  for (auto first = ranks.begin(); first != ranks.end();) {
    auto last = first;
    while (last + 1 != ranks.end() && (last + 1)->rank - last->rank <= 1) ++last;
    parts.push_back(first->rank == last->rank ? std::to_string(first->rank)
                                              : fmt::format("{}-{}", first->rank, last->rank));
    first = last + 1;
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// "1.2 ms (rank 1) to 1.9 ms (rank 3)", or nothing if fewer than two ranks have that time.
std::string spread_across(std::vector<RankTimes> ranks, Time time) {
  std::erase_if(ranks, [&](const RankTimes& rank) { return !(rank.medians.*time); });
  if (ranks.size() < 2) return {};
  const auto ms_of = [&](const RankTimes& rank) { return (rank.medians.*time).value_or(0); };
  const auto [least, most] = std::ranges::minmax(ranks, {}, ms_of);
  return fmt::format("{} (rank {}) to {} (rank {})", duration(ms_of(least)), least.rank,
                     duration(ms_of(most)), most.rank);
}

void add_heading(Page& page, const Finding& finding) {
  page.paragraph({fmt::format("{}: ", name_of(finding.severity)), style_of(finding.severity)},
                 {fmt::format("{}: {} [{}]", finding.location.label(), finding.explanation.title,
                              finding.rule),
                  fmt::emphasis::bold});
}

/// Notes with one title are shown once.
void add_brief_notes(Page& page, const Report& report) {
  std::map<std::string, std::vector<const Finding*>> alike;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::note) alike[finding.explanation.title].push_back(&finding);
  }
  for (const Finding& finding : report.findings) {
    const std::vector<const Finding*>& all = alike[finding.explanation.title];
    if (all.empty() || all.front() != &finding) continue;
    add_heading(page, finding);
    page.paragraph({"   "}, {finding.explanation.message});
    if (finding.timer_runs == 0 && !finding.printed.empty())
      page.line(lead_of("printed"), {finding.printed});
    std::vector<std::string> others;
    for (const Finding* other : std::span(all).subspan(1))
      others.push_back(other->location.label());
    if (!others.empty())
      page.line(lead_of("also at"), {fmt::format("{}", fmt::join(others, ", "))});
    detail(page, "fix", finding.explanation.fix);
    page.blank_line();
  }
}

void add_finding(Page& page, const Report& report, const Finding& finding,
                 const KernelNames& names) {
  add_heading(page, finding);
  if (!finding.excerpt.empty()) {
    page.line({fmt::format("   {} | ", finding.location.line), fmt::emphasis::faint},
              {boost::trim_copy(finding.excerpt.back())});
  }
  page.paragraph({"   "}, {finding.explanation.message});
  if (finding.timer_runs > 1) {
    detail(page, "seen", fmt::format("in {} of {} runs", finding.count, finding.timer_runs));
  } else if (finding.count > 1) {
    detail(page, "seen", counted(finding.count, "time"));
  }
  const std::vector<RankTimes> ranks = ranks_of(report, finding.runs, finding.processes);
  if (!ranks.empty()) detail(page, "ranks", list_of(ranks));
  if (!finding.printed.empty()) page.line(lead_of("printed"), {finding.printed});
  if (!finding.corrected.empty()) page.line(lead_of("true"), {finding.corrected});

  const auto add_time = [&](std::string_view label, const std::string& text, Time time) {
    detail(page, label, text);
    if (const std::string spread = spread_across(ranks, time); !spread.empty())
      detail(page, "", spread);
  };
  const Times times = medians_of(finding.runs);
  if (times.reported_ms && (finding.corrected.empty() || ranks.size() > 1))
    add_time("measured", duration(*times.reported_ms), &Times::reported_ms);
  if (const double busy = times.gpu_busy_ms.value_or(0); busy > 0)
    add_time("GPU ran", gpu_ran(finding, gpu_time(busy, times.is_estimated), names),
             &Times::gpu_busy_ms);
  if (finding.explanation.split) add_split(page, *finding.explanation.split);
  detail(page, "fix", finding.explanation.fix);
  if (!finding.no_edit_because.empty())
    detail(page, "patch",
           fmt::format("none, since {}; make this fix by hand", finding.no_edit_because));
  page.blank_line();
}

std::string rest_of(std::size_t all, std::size_t most, std::string_view noun) {
  return all > most ? fmt::format("and {}, which --json lists", counted(all - most, noun)) : "";
}

void add_timers(Page& page, const Report& report) {
  const std::vector<std::string> titles = titles_of(report.timers);
  std::vector<Page::Row> rows{
      {{"Timer"}, {"Kind"}, {"Runs"}, {"Measured"}, {"GPU busy"}, {"Verdict"}}};
  for (const TimerSummary& timer : report.timers) {
    const auto [reported, busy, span, is_estimated] = medians_of(timer.runs);
    rows.push_back({{titles[rows.size() - 1]},
                    {timer.kind == TimerKind::host_clock ? "host" : "event"},
                    {std::to_string(timer.runs.size())},
                    {reported ? duration(*reported) : "no value"},
                    {busy ? gpu_time(*busy, is_estimated) : "unknown"},
                    {timer.verdict, timer.verdict == verdict_ok ? bold(fmt::terminal_color::green)
                                                                : style_of(timer.severity)}});
  }
  page.table(std::move(rows), "<<>>><", true);
}

void add_distributions(Page& page, const Report& report, bool is_verbose) {
  const std::vector<std::string> titles = titles_of(report.timers);
  std::vector<Page::Row> by_run{
      {{"GPU busy, by run"}, {"Mean"}, {"First"}, {"Later: min"}, {"max"}, {"std dev"}}};
  std::vector<Page::Row> by_rank{{{"GPU busy, by rank"}, {"Ranks"}, {"Medians"}}};
  for (std::size_t i = 0; i < report.timers.size(); ++i) {
    const TimerSummary& timer = report.timers[i];
    const std::vector<RankTimes> ranks = ranks_of(report, timer.runs);
    if (const std::string spread = spread_across(ranks, &Times::gpu_busy_ms); !spread.empty()) {
      by_rank.push_back({{titles[i]}, {std::to_string(ranks.size())}, {spread}});
    }
    const auto [first, mean, later] =
        distribution_of(values_of(timer.runs, &Times::gpu_busy_ms)).value_or(Distribution{});
    if (!is_verbose || !later || !later->deviation || timer.runs.size() <= ranks.size()) continue;
    by_run.push_back({{titles[i]},
                      {gpu_time(mean, medians_of(timer.runs).is_estimated)},
                      {duration(first)},
                      {duration(later->min)},
                      {duration(later->max)},
                      {duration(*later->deviation)}});
  }
  page.table(std::move(by_run), "<>>>>>", true);
  page.table(std::move(by_rank), "<><", true);
}

void add_work(Page& page, const Report& report, std::size_t most, const KernelNames& names) {
  std::vector<Page::Row> rows{
      {{"Kernel or copy"}, {"Calls"}, {"Total"}, {"Median"}, {"Min"}, {"Max"}}};
  for (const auto part : {std::span(report.kernels).first(std::min(report.kernels.size(), most)),
                          std::span(report.copies)}) {
    for (const WorkSummary& work : part) {
      const Spread spread = spread_of(milliseconds_of(work.lengths)).value_or(Spread{});
      rows.push_back({{names.of(work.name)},
                      {std::to_string(work.count())},
                      {gpu_time(work.total_ms(), work.unsampled > 0)},
                      {duration(spread.median)},
                      {duration(spread.min)},
                      {duration(spread.max)}});
    }
  }
  page.table(std::move(rows), "<>>>>>", true, rest_of(report.kernels.size(), most, "more kernel"));
}

void add_ranges(Page& page, const Report& report) {
  std::vector<Page::Row> rows{
      {{"NVTX range"}, {"Calls"}, {"Host total"}, {"GPU total"}, {"GPU median"}}};
  for (const RangeSummary& range :
       std::span(report.ranges).first(std::min(report.ranges.size(), most_work_rows))) {
    const Spread host = spread_of(milliseconds_of(range.lengths)).value_or(Spread{});
    const std::optional<Spread> gpu = gpu_spread_of(range);
    rows.push_back({{range.name},
                    {std::to_string(host.count)},
                    {duration(host.total())},
                    {gpu ? gpu_time(gpu->total(), range.is_estimated) : "unknown"},
                    {gpu ? gpu_time(gpu->median, range.is_estimated) : "unknown"}});
  }
  page.table(std::move(rows), "<>>>>", false,
             rest_of(report.ranges.size(), most_work_rows, "more range"));
}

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
  page.paragraph({}, {fmt::format("~ marks an estimate. To disturb a long loop less, {} of {} "
                                  "calls were timed on the GPU. "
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

void add_gaps(Page& page, const Report& report) {
  for (const Gap& gap : report.gaps) {
    page.paragraph({"gap: ", style_of(Severity::warning)},
                   {fmt::format("{} [{}]", gap.message, gap.kind)});
    detail(page, "remedy", gap.remedy);
    page.blank_line();
  }
}

void add_verdict(Page& page, const Report& report) {
  const auto [text, mood] = verdict_of(report);
  const std::array styles{fmt::text_style(), bold(fmt::terminal_color::green),
                          style_of(Severity::warning), style_of(Severity::error)};
  page.paragraph({"gputrace: ", fmt::emphasis::bold},
                 {text, styles.at(static_cast<std::size_t>(mood))});
}

}  // namespace

std::string terminal_report(const Report& report, bool in_colour, const TerminalOptions& options) {
  const auto& [is_verbose, shows_lines, verify_command] = options;
  const KernelNames names = kernel_names_in(report);
  Page page(in_colour);
  if (report.used_gpu || !report.gaps.empty()) page.blank_line();
  for (const Finding& finding : report.findings) {
    if (is_verbose || finding.severity > Severity::note) add_finding(page, report, finding, names);
  }
  if (!is_verbose) add_brief_notes(page, report);
  if (is_verbose || !shows_lines) {
    add_work(page, report,
             is_verbose || report.claims.empty() ? most_work_rows : most_brief_work_rows, names);
    add_ranges(page, report);
  }
  if (shows_lines) add_lines_table(page, report, is_verbose);
  add_timers(page, report);
  add_distributions(page, report, is_verbose);
  add_gaps(page, report);
  add_claims(page, report, is_verbose);
  add_footnotes(page, report, is_verbose);
  if (!verify_command.empty()) {
    page.paragraph({}, {"To have the program print its true numbers, and to get a patch, run:"});
    page.verbatim("   " + verify_command);
  }
  add_verdict(page, report);
  return page.text();
}

std::string quiet_report(const Report& report, bool in_colour) {
  Page page(in_colour);
  const KernelNames names = kernel_names_in(report);
  for (const Finding& finding : report.findings) {
    if (finding.severity > Severity::note) add_finding(page, report, finding, names);
  }
  add_gaps(page, report);
  if (!page.text().empty() || report.timers.empty()) add_verdict(page, report);
  return page.text();
}

}  // namespace gputrace
