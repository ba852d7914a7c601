#include "launcher/report/csv.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "launcher/report/statistics.h"
#include "launcher/report/text.h"

namespace gputrace {
namespace {

/// A spreadsheet would run a cell that starts like a formula.
std::string text(std::string_view bytes) {
  const std::string plain = printable(bytes);
  const std::size_t first = plain.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos && plain.find_first_of("=+-@") == first;
  return fmt::format("\"{}{}\"", is_formula ? "'" : "",
                     boost::replace_all_copy(plain, "\"", "\"\""));
}

std::string number(std::optional<double> ms) { return ms ? fmt::format("{:.6f}", *ms) : ""; }
std::string line(const Location& location) {
  return location.line > 0 ? std::to_string(location.line) : "";
}

}  // namespace

std::string csv_report(const Report& report) {
  std::string csv =
      "timer,name,file,start_line,stop_line,function,kind,runs,reported_ms,gpu_busy_ms,gpu_span_ms,"
      "verdict,printed\r\n";
  for (const TimerSummary& timer : report.timers) {
    const auto [reported, busy, span] = medians_of(timer.runs);
    const std::vector<std::string> cells{text(label_of(timer)),
                                         text(timer.name),
                                         text(timer.stop.file),
                                         line(timer.start),
                                         line(timer.stop),
                                         text(timer.stop.function),
                                         std::string(name_of(timer.kind)),
                                         std::to_string(timer.runs.size()),
                                         number(reported),
                                         number(busy),
                                         number(span),
                                         text(timer.verdict),
                                         text(timer.printed)};
    csv += fmt::format("{}\r\n", fmt::join(cells, ","));
  }
  return csv;
}

}  // namespace gputrace
