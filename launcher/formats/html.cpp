#include "launcher/formats/html.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <nlohmann/json.hpp>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "embedded/elements.js.h"
#include "embedded/page.css.h"
#include "embedded/page.html.h"
#include "embedded/page.js.h"
#include "embedded/race.js.h"
#include "embedded/source.js.h"
#include "embedded/timeline.js.h"
#include "launcher/formats/json.h"
#include "launcher/formats/layout.h"
#include "launcher/verdicts/last_line.h"
#include "launcher/verdicts/timer_titles.h"

namespace gputrace {
namespace {

constexpr std::size_t most_plotted_runs = 400;

/// Four varints for each slice: the time since the last one's end, its length, its name and kind,
/// and the change in its work. As JSON, a million launches would take seconds to parse.
std::string packed(const Layout& layout) {
  std::string bytes;
  const auto add = [&](auto number) {
    protozero::add_varint_to_buffer(&bytes, static_cast<std::uint64_t>(number));
  };
  for (const Row& row : layout.rows) {
    Slice last;
    for (const Slice& slice : row.slices) {
      add(slice.begin - last.end);
      add(slice.end - slice.begin);
      add(std::uint64_t{slice.name} * 8 + static_cast<std::uint64_t>(slice.kind));
      add(protozero::encode_zigzag64(std::int64_t{slice.work} - last.work));
      last = slice;
    }
  }
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

/// The run that the page draws for a finding or a timer.
Json focus_of(const std::vector<Measurement>& runs, const Layout& layout) {
  if (runs.empty()) return {};
  const Measurement& run = runs[runs.size() / 2];
  const Nanos shift = layout.shifts[run.process];
  return {{"process", run.process},
          {"start", run.start + shift},
          {"stop", run.stop + shift},
          {"end", std::max(run.stop, run.work_end) + shift},
          {"firstWork", run.work.first + 1},
          {"lastWork", run.work.last},
          {"reported", or_null(run.times.reported_ms)}};
}

/// Each with the stretch of the timeline that holds its runs.
Json terms_of(const JudgedClaim& claim, const Layout& layout) {
  Json terms = Json::array();
  for (const ClaimTerm& term : claim.terms) {
    const Nanos shift = layout.shifts[term.process];
    const Json focus{{"process", term.process},
                     {"start", term.start + shift},
                     {"stop", term.stop + shift},
                     {"end", term.stop + shift}};
    terms.push_back({{"formula", term.formula},
                     {"measured", term.measured_ms},
                     {"gpu", or_null(term.gpu_ms)},
                     {"focus", term.stop > term.start ? focus : Json()}});
  }
  return terms;
}

Json plot_of(const std::vector<Measurement>& runs) {
  Json points = Json::array();
  for (std::size_t i = 0; i < runs.size(); i += 1 + runs.size() / most_plotted_runs) {
    points.push_back(
        Json::array({or_null(runs[i].times.reported_ms), or_null(runs[i].times.gpu_busy_ms)}));
  }
  return points;
}

Json listings_of(const Report& report) {
  Json files = Json::object();
  for (const auto& [file, lines] : report.sources) {
    for (const auto& [number, text] : lines) files[file][std::to_string(number)] = text;
  }
  return files;
}

/// The JSON report, and what else the page needs.
Json data_of(const Report& report, const Layout& layout) {
  Json data = json_of(report);
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    const Finding& finding = report.findings[i];
    data["findings"][i].update({{"excerpt", finding.excerpt},
                                {"mainWork", finding.main_work},
                                {"corrected", finding.corrected},
                                {"timerRuns", finding.timer_runs},
                                {"focus", focus_of(finding.runs, layout)}});
  }
  for (std::size_t i = 0; i < report.claims.size(); ++i)
    data["claims"][i].update({{"quote", report.claims[i].quote},
                              {"terms", terms_of(report.claims[i], layout)},
                              {"truth", corrected_text(report.claims[i])},
                              {"verdictText", verdict_text(report.claims[i])}});
  const std::vector<std::string> titles = titles_of(report.timers);
  for (std::size_t i = 0; i < report.timers.size(); ++i) {
    const TimerSummary& timer = report.timers[i];
    data["timers"][i].update({{"label", label_of(timer)},
                              {"title", titles[i]},
                              {"severity", name_of(timer.severity)},
                              {"plot", plot_of(timer.runs)},
                              {"focus", focus_of(timer.runs, layout)}});
  }
  const auto [text, mood] = verdict_of(report);
  data.update({{"verdict", text},
               {"mood", mood},
               {"names", report.picture.names},
               {"listings", listings_of(report)},
               {"leftOut", layout.left_out},
               {"rows", Json::array()},
               {"processes", Json::array()}});
  for (const PartName& name : all_parts) data["parts"][std::string(name.key) + "_ms"] = name.words;
  for (const JobProcess& process : report.processes) data["processes"].push_back(title_of(process));
  for (const Row& row : layout.rows)
    data["rows"].push_back({{"kind", row.kind},
                            {"process", row.process},
                            {"title", row.title},
                            {"count", row.slices.size()}});
  return data;
}

std::string page_of(const Json& data, std::string_view slices, std::string_view script) {
  // Without a '<', no text can end its script element.
  return fmt::format(fmt::runtime(embedded::page_html), fmt::arg("style", embedded::page_css),
                     fmt::arg("data", boost::replace_all_copy(json_text(data, -1), "<", "\\u003c")),
                     fmt::arg("slices", slices), fmt::arg("elements", embedded::elements_js),
                     fmt::arg("script", script));
}

}  // namespace

std::string html_report(const Report& report) {
  const Layout layout = lay_out(report);
  return page_of(
      data_of(report, layout), packed(layout),
      fmt::format("{}{}{}", embedded::timeline_js, embedded::source_js, embedded::page_js));
}

std::string html_race_page(const Json& race) { return page_of(race, "", embedded::race_js); }

}  // namespace gputrace
