#include "launcher/formats/csv.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "launcher/formats/lines_table.h"
#include "launcher/support/text.h"
#include "launcher/verdicts/medians.h"
#include "launcher/verdicts/timer_titles.h"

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

std::string exact(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{:.9g}", *value) : "";
}

std::string row_of(const std::vector<std::string>& cells) {
  return fmt::format("{}\r\n", fmt::join(cells, ","));
}

}  // namespace

std::string claims_csv_report(const Report& report) {
  std::string csv =
      "text,value,unit,kind,label,line,source,timer,verdict,rule,reason,corrected,alone,rerun,cold_"
      "cache,untraced,basis,formula,count_printed,count_observed,count_source,share_of_peak\r\n";
  const std::vector<std::string> titles = titles_of(report.timers);
  for (const JudgedClaim& claim : report.claims) {
    const CountCheck count = claim.work.count.value_or(CountCheck{});
    csv += row_of({text(claim.text),
                   exact(claim.value),
                   text(claim.unit),
                   std::string(kind_of(claim)),
                   text(claim.label),
                   text(claim.line),
                   text(claim.source),
                   text(claim.timer ? titles[*claim.timer] : ""),
                   std::string(name_of(claim.verdict)),
                   claim.rule,
                   text(claim.reason),
                   exact(claim.corrected),
                   exact(claim.alone),
                   exact(claim.rerun),
                   exact(claim.cold_cache),
                   exact(claim.untraced),
                   claim.basis ? std::string(name_of(*claim.basis)) : "",
                   text(claim.formula),
                   exact(count.printed),
                   exact(count.observed),
                   claim.work.count ? std::string(name_of(count.source)) : "",
                   exact(claim.share_of_peak())});
  }
  return csv;
}

std::string lines_csv_report(const Report& report) {
  std::string csv =
      "file,line,function,source,gpu_ms,gpu_estimated,launches,bytes_copied,blocked_ms,hidden_"
      "waits\r\n";
  for (const LineUse& use : report.lines.value_or(std::vector<LineUse>())) {
    std::vector<std::string> waits(use.hidden_waits.size());
    std::ranges::transform(use.hidden_waits, waits.begin(),
                           [](const HiddenWait& wait) { return name_of(wait); });
    csv += row_of({text(*use.location.file), line(use.location), text(*use.location.function),
                   text(use.source), use.lacks_gpu_times ? "" : number(to_ms(use.gpu_time)),
                   use.is_estimated ? "true" : "false", std::to_string(use.launches),
                   std::to_string(use.bytes_copied), number(to_ms(use.blocked)),
                   text(fmt::format("{}", fmt::join(waits, "; ")))});
  }
  return csv;
}

std::string csv_report(const Report& report) {
  std::vector<const JudgedClaim*> worst(report.timers.size());
  for (const JudgedClaim& claim : report.claims) {
    if (claim.timer &&
        (worst[*claim.timer] == nullptr || claim.verdict >= worst[*claim.timer]->verdict))
      worst[*claim.timer] = &claim;
  }
  std::string csv =
      "timer,name,file,start_line,stop_line,function,kind,runs,reported_ms,gpu_busy_ms,gpu_span_ms,"
      "verdict,printed,kernel,claim,claim_unit,claim_verdict,corrected,shape,gpu_estimated\r\n";
  for (std::size_t i = 0; i < report.timers.size(); ++i) {
    const TimerSummary& timer = report.timers[i];
    const JudgedClaim claim = worst[i] != nullptr ? *worst[i] : JudgedClaim{};
    const auto [reported, busy, span, is_estimated] = medians_of(timer.runs);
    const std::vector<std::string> cells{
        text(label_of(timer)),
        text(timer.name),
        text(*timer.stop.file),
        line(timer.start),
        line(timer.stop),
        text(*timer.stop.function),
        std::string(name_of(timer.kind)),
        std::to_string(timer.runs.size()),
        number(reported),
        number(busy),
        number(span),
        text(timer.verdict),
        text(timer.printed),
        text(timer.kernel),
        text(claim.text),
        text(claim.unit),
        worst[i] != nullptr ? std::string(name_of(claim.verdict)) : "",
        exact(claim.corrected),
        text(timer.shape),
        is_estimated ? "true" : "false"};
    csv += row_of(cells);
  }
  return csv;
}

}  // namespace gputrace
