#include "launcher/formats/finding_blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <set>
#include <utility>

#include "launcher/formats/work_tables.h"
#include "launcher/support/text.h"

namespace gputrace {
namespace {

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

void add_heading(Page& page, const Finding& finding) {
  page.paragraph({fmt::format("{}: ", name_of(finding.severity)), style_of(finding.severity)},
                 {fmt::format("{}: {} [{}]", finding.location.label(), finding.explanation.title,
                              finding.rule),
                  fmt::emphasis::bold});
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

}  // namespace

fmt::text_style style_of(Severity severity) {
  using Colour = fmt::terminal_color;
  constexpr std::array colours{Colour::cyan, Colour::yellow, Colour::red};
  return fmt::emphasis::bold | fmt::fg(colours.at(static_cast<std::size_t>(severity)));
}

void add_findings(Page& page, const Report& report, Severity least) {
  const KernelNames names = kernel_names_in(report);
  for (const Finding& finding : report.findings) {
    if (finding.severity >= least) add_finding(page, report, finding, names);
  }
}

void add_brief_notes(Page& page, const Report& report) {
  constexpr std::size_t most_notes = 2;
  std::set<std::string> titles;
  for (const Finding& finding : report.findings) {
    const auto& [title, message, fix, split] = finding.explanation;
    if (finding.severity > Severity::note || !titles.insert(title).second ||
        titles.size() > most_notes)
      continue;
    // The tables do not cover a finding outside every timer, so its message is included here.
    const std::string cause = finding.timer_runs == 0 ? message + ' ' : "";
    page.paragraph({"note: ", style_of(Severity::note)},
                   {fmt::format("{}: {}. {}Fix: {} [{}]", finding.location.label(), title, cause,
                                fix, finding.rule)});
  }
  if (titles.size() > most_notes) {
    page.paragraph(
        {}, {fmt::format("--verbose shows {}.", counted(titles.size() - most_notes, "more note")),
             fmt::emphasis::faint});
  }
}

void add_gaps(Page& page, const Report& report) {
  for (const Gap& gap : report.gaps) {
    page.paragraph({"gap: ", style_of(Severity::warning)},
                   {fmt::format("{} [{}]", gap.message, gap.kind)});
    detail(page, "remedy", gap.remedy);
    page.blank_line();
  }
}

}  // namespace gputrace
