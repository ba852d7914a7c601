#include "launcher/report/verdict_line.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/report/text.h"

namespace gputrace {
namespace {

VerdictLine on_timers(const Report& report) {
  const std::size_t all = report.timers.size();
  const bool is_whole = report.gaps.empty();
  if (all == 0)
    return {report.used_gpu ? "no GPU timer was found" : "no GPU use was seen",
            is_whole ? Mood::plain : Mood::doubtful};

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
  if (!parts.empty())
    return {fmt::format("{}", fmt::join(parts, ", ")), errors > 0 ? Mood::bad : Mood::doubtful};

  const std::string text =
      all == 1 ? "the timer is right" : fmt::format("all {} timers are right", all);
  return is_whole ? VerdictLine{text, Mood::good}
                  : VerdictLine{text + " as far as was seen", Mood::doubtful};
}

}  // namespace

VerdictLine verdict_of(const Report& report) {
  VerdictLine line = on_timers(report);
  if (report.is_partial) line.text += " in the recorded part";
  if (report.order_only && !report.timers.empty()) line.text += " (by order alone)";
  if (!report.suppressed.empty())
    line.text += fmt::format("; {} suppressed", counted(report.suppressed.size(), "finding"));
  if (!report.gaps.empty())
    line.text += fmt::format("; the report has {}", counted(report.gaps.size(), "gap"));
  return line;
}

}  // namespace gputrace
