#include "launcher/report/json.h"

#include <nlohmann/json.hpp>

namespace gputrace {
namespace {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json convert(const Location& location) {
  return {{"file", or_null(location.file)},
          {"line", location.line > 0 ? Json(location.line) : Json()},
          {"function", or_null(location.function)},
          {"label", location.label()}};
}

Json with_times(Json object, const Times& times) {
  object["reported_ms"] = or_null(times.reported_ms);
  object["gpu_busy_ms"] = or_null(times.gpu_busy_ms);
  object["gpu_span_ms"] = or_null(times.gpu_span_ms);
  return object;
}

Json convert(const Gap& gap) {
  return {{"kind", gap.kind}, {"message", gap.message}, {"remedy", gap.remedy}};
}

Json convert(const std::optional<Split>& split) {
  Json parts;
  if (!split) return parts;
  for (const PartName& name : all_parts) parts[std::string(name.key) + "_ms"] = (*split)[name.part];
  return parts;
}

Json convert(const Conditions& conditions) {
  const auto if_known = [&](const Json& value) { return conditions.samples > 0 ? value : Json(); };
  return {{"known", conditions.samples > 0},
          {"unknown_because", or_null(conditions.unknown_because)},
          {"throttle_reasons", if_known(conditions.throttle_reasons)},
          {"other_processes", if_known(conditions.other_processes)},
          {"lowest_sm_mhz", if_known(conditions.lowest_sm_mhz)},
          {"highest_sm_mhz", if_known(conditions.highest_sm_mhz)}};
}

Json convert(const RangeSummary& range) {
  return {{"name", range.name},
          {"count", range.count},
          {"host_total_ms", range.host_total_ms},
          {"gpu_total_ms", or_null(range.gpu_total_ms)},
          {"gpu_median_ms", or_null(range.gpu_median_ms)}};
}

Json convert(const Finding& finding) {
  return with_times({{"rule", finding.rule},
                     {"severity", name_of(finding.severity)},
                     {"count", finding.count},
                     {"title", finding.explanation.title},
                     {"message", finding.explanation.message},
                     {"fix", finding.explanation.fix},
                     {"printed", or_null(finding.printed)},
                     {"split", convert(finding.explanation.split)},
                     {"location", convert(finding.location)}},
                    finding.times);
}

Json convert(const std::optional<Spread>& spread) {
  if (!spread) return {};
  return {{"count", spread->count},      {"min_ms", spread->min},
          {"median_ms", spread->median}, {"mean_ms", spread->mean},
          {"max_ms", spread->max},       {"stddev_ms", or_null(spread->deviation)}};
}

Json convert(const std::optional<Distribution>& distribution) {
  if (!distribution) return {};
  return {{"first_ms", distribution->first},
          {"mean_ms", distribution->mean_of_all},
          {"later", convert(distribution->later)}};
}

Json convert(const TimerSummary& timer) {
  return with_times(
      {{"kind", name_of(timer.kind)},
       {"count", timer.count},
       {"verdict", timer.verdict},
       {"name", or_null(timer.name)},
       {"printed", or_null(timer.printed)},
       {"split", convert(timer.split)},
       {"first_split", convert(timer.first_split)},
       {"start", convert(timer.start)},
       {"location", convert(timer.stop)},
       {"distribution",
        {{"reported", convert(timer.reported)}, {"gpu_busy", convert(timer.gpu_busy)}}}},
      timer.times);
}

Json convert(const WorkSummary& work) {
  return {{"name", work.name},           {"count", work.count},   {"total_ms", work.total_ms},
          {"median_ms", work.median_ms}, {"min_ms", work.min_ms}, {"max_ms", work.max_ms}};
}

template <class Item>
Json convert(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string json_report(const Report& report) {
  const Json json{{"schema", 1},
                  {"complete", report.gaps.empty()},
                  {"gaps", convert(report.gaps)},
                  {"used_gpu", report.used_gpu},
                  {"order_only", report.order_only},
                  {"findings", convert(report.findings)},
                  {"timers", convert(report.timers)},
                  {"kernels", convert(report.kernels)},
                  {"copies", convert(report.copies)},
                  {"ranges", convert(report.ranges)},
                  {"conditions", convert(report.conditions)}};
  return json_text(json);
}

}  // namespace gputrace
