#include "launcher/formats/lines_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "launcher/support/text.h"
#include "launcher/support/words.h"

namespace gputrace {
namespace {

constexpr std::size_t most_brief_lines = 10;
constexpr std::size_t most_brief_waits = 3;

Nanos weight_of(const LineUse* line) { return std::max(line->gpu_time, line->blocked); }

/// In the order of the source.
std::vector<const LineUse*> heaviest(const std::vector<LineUse>& lines, std::size_t most) {
  std::vector<const LineUse*> chosen;
  chosen.reserve(lines.size());
  for (const LineUse& line : lines) chosen.push_back(&line);
  std::ranges::stable_sort(chosen, std::greater(), [](const LineUse* line) {
    return std::pair(weight_of(line), line->launches);
  });
  chosen.resize(std::min(chosen.size(), most));
  std::ranges::sort(chosen);
  return chosen;
}

Page::Row row_for(const LineUse& line) {
  const auto if_any = [](auto amount, const std::string& text) -> Page::Cell {
    return {amount > 0 ? text : ""};
  };
  const std::string time = gpu_time(to_ms(line.gpu_time), line.is_estimated);
  return {{fmt::format("{}  {}", shorten_start(printable(line.location.label()), 30),
                       trimmed(line.source))},
          line.lacks_gpu_times ? Page::Cell{line.gpu_time > 0 ? ">" + time : "unknown"}
                               : if_any(line.gpu_time, time),
          if_any(line.launches, std::to_string(line.launches)),
          if_any(line.bytes_copied, size_in_bytes(static_cast<double>(line.bytes_copied))),
          if_any(line.blocked, duration(to_ms(line.blocked)))};
}

}  // namespace

std::string name_of(const HiddenWait& wait) {
  return wait.within.empty() ? wait.cause : fmt::format("{} in {}", wait.cause, wait.within);
}

void add_lines_table(Page& page, const Report& report, bool is_verbose) {
  if (!report.lines) {
    page.paragraph({}, {"A trace of format 1 holds no times by line."});
    return;
  }
  const auto shown = heaviest(*report.lines, is_verbose ? SIZE_MAX : most_brief_lines);
  std::vector<Page::Row> rows{{{"Line"}, {"GPU time"}, {"Launches"}, {"Copied"}, {"Blocked"}}};
  std::size_t waits_left_out = 0;
  const fmt::text_style style = fmt::fg(fmt::terminal_color::yellow);
  for (const LineUse* line : shown) {
    rows.push_back(row_for(*line));
    const std::size_t count =
        std::min(line->hidden_waits.size(), is_verbose ? SIZE_MAX : most_brief_waits);
    waits_left_out += line->hidden_waits.size() - count;
    for (const HiddenWait& wait : std::span(line->hidden_waits).first(count)) {
      rows.push_back({{fmt::format("   {}: {}", counted(wait.count, "wait"), name_of(wait)), style},
                      {},
                      {},
                      {},
                      {duration(to_ms(wait.blocked)), style}});
    }
  }
  std::vector<std::string> rest;
  if (const std::size_t more = report.lines->size() - shown.size())
    rest.push_back(counted(more, "shorter line"));
  if (waits_left_out > 0) rest.push_back(counted(waits_left_out, "more hidden wait"));
  page.table(
      std::move(rows), "<>>>>", false,
      rest.empty() ? "" : fmt::format("and {}, which --verbose lists", fmt::join(rest, " and ")));
}

}  // namespace gputrace
