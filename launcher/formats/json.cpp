#include "launcher/formats/json.h"

#include <nlohmann/json.hpp>

#include "launcher/verdicts/medians.h"

namespace gputrace {
namespace {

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
  object["gpu_estimated"] = times.is_estimated;
  return object;
}

Json convert(const Gap& gap) {
  return {{"kind", gap.kind}, {"message", gap.message}, {"remedy", gap.remedy}};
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

Json convert(const RankTimes& rank) {
  return with_times({{"rank", rank.rank}, {"host", rank.host}, {"count", rank.count}},
                    rank.medians);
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

Json convert(const WorkSummary& work) {
  const Spread spread = spread_of(milliseconds_of(work.lengths)).value_or(Spread{});
  return {{"name", work.name},
          {"count", work.count()},
          {"total_ms", spread.total() + to_ms(work.unsampled_length)},
          {"median_ms", spread.median},
          {"min_ms", spread.min},
          {"max_ms", spread.max},
          {"measured", spread.count},
          {"gpu_estimated", work.unsampled > 0}};
}

Json convert(const RangeSummary& range) {
  const std::optional<Spread> gpu = gpu_spread_of(range);
  return {{"name", range.name},
          {"count", range.lengths.size()},
          {"host_total_ms", spread_of(milliseconds_of(range.lengths)).value_or(Spread{}).total()},
          {"gpu_total_ms", gpu ? Json(gpu->total()) : Json()},
          {"gpu_median_ms", gpu ? Json(gpu->median) : Json()},
          {"gpu_estimated", gpu && range.is_estimated}};
}

Json convert(const CountCheck& count) {
  return {{"of", name_of(count.quantity)},
          {"printed", or_null(count.printed)},
          {"observed", or_null(count.observed)},
          {"source", name_of(count.source)},
          {"checked", count.result != CountCheck::Result::not_checked}};
}

Json differences_of(const JudgedClaim& claim) {
  if (!claim.work.audit) return {};
  Json names = Json::array();
  for (const Difference difference : claim.work.audit->differences)
    names.push_back(name_of(difference));
  return names;
}

Json peak_of(const JudgedClaim& claim) {
  const Peak peak = claim.work.peak.value_or(Peak{});
  return peak.value > 0 ? Json{{"of", peak.of}, {"value", peak.value}} : Json();
}

Json convert(const JudgedClaim& claim) {
  return {{"text", claim.text},
          {"value", claim.value},
          {"unit", claim.unit},
          {"kind", kind_of(claim)},
          {"label", claim.label},
          {"line", claim.line},
          {"source", claim.source},
          {"timer", claim.timer ? Json(*claim.timer) : Json()},
          {"timers", claim.timers},
          {"basis", claim.basis ? Json(name_of(*claim.basis)) : Json()},
          {"formula", or_null(claim.formula)},
          {"verdict", name_of(claim.verdict)},
          {"rule", or_null(claim.rule)},
          {"reason", or_null(claim.reason)},
          {"corrected", or_null(claim.corrected)},
          {"gpu_ms", or_null(claim.gpu_ms())},
          {"count", claim.work.count ? convert(*claim.work.count) : Json()},
          {"differences", differences_of(claim)},
          {"gpu_ratio", or_null(claim.work.audit ? claim.work.audit->by_gpu : std::nullopt)},
          {"share_of_peak", or_null(claim.share_of_peak())},
          {"peak", peak_of(claim)},
          {"untraced", or_null(claim.untraced)},
          {"alone", or_null(claim.alone)},
          {"rerun", or_null(claim.rerun)},
          {"cold_cache", or_null(claim.cold_cache)},
          {"remark", or_null(claim.remark)}};
}

Json convert(const ClaimCounts& counts) {
  Json all;
  for (const ClaimVerdict verdict : all_claim_verdicts)
    all[std::string(name_of(verdict))] = counts[verdict];
  return all;
}

Json convert(const HiddenWait& wait) {
  return {{"cause", wait.cause},
          {"within", or_null(wait.within)},
          {"count", wait.count},
          {"blocked_ms", to_ms(wait.blocked)}};
}

Json convert(const LineUse& line);
Json convert(const Finding& finding, const Report& report);
Json convert(const TimerSummary& timer, const Report& report);

template <class Item, class... Context>
Json convert(const std::vector<Item>& items, const Context&... context) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item, context...));
  return array;
}

Json convert(const LineUse& line) {
  return {{"location", convert(line.location)},
          {"source", or_null(line.source)},
          {"gpu_ms", line.lacks_gpu_times ? Json() : Json(to_ms(line.gpu_time))},
          {"gpu_estimated", line.is_estimated},
          {"launches", line.launches},
          {"bytes_copied", line.bytes_copied},
          {"blocked_ms", to_ms(line.blocked)},
          {"hidden_waits", convert(line.hidden_waits)}};
}

Json convert(const Finding& finding, const Report& report) {
  return with_times({{"rule", finding.rule},
                     {"severity", name_of(finding.severity)},
                     {"count", finding.count},
                     {"title", finding.explanation.title},
                     {"message", finding.explanation.message},
                     {"fix", finding.explanation.fix},
                     {"printed", or_null(finding.printed)},
                     {"split", json_of(finding.explanation.split)},
                     {"location", convert(finding.location)},
                     {"ranks", convert(ranks_of(report, finding.runs, finding.processes))}},
                    medians_of(finding.runs));
}

Json convert(const TimerSummary& timer, const Report& report) {
  const auto distribution = [&](Time time) {
    return convert(distribution_of(values_of(timer.runs, time)));
  };
  return with_times({{"kind", name_of(timer.kind)},
                     {"count", timer.runs.size()},
                     {"verdict", timer.verdict},
                     {"name", or_null(timer.name)},
                     {"kernel", or_null(timer.kernel)},
                     {"shape", or_null(timer.shape)},
                     {"printed", or_null(timer.printed)},
                     {"split", json_of(timer.split)},
                     {"first_split", json_of(timer.first_split)},
                     {"start", convert(timer.start)},
                     {"location", convert(timer.stop)},
                     {"ranks", convert(ranks_of(report, timer.runs))},
                     {"distribution",
                      {{"reported", distribution(&Times::reported_ms)},
                       {"gpu_busy", distribution(&Times::gpu_busy_ms)}}}},
                    medians_of(timer.runs));
}

}  // namespace

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const std::optional<Split>& split) {
  Json parts;
  if (!split) return parts;
  for (const PartName& name : all_parts) parts[std::string(name.key) + "_ms"] = (*split)[name.part];
  return parts;
}

Json json_of(const Report& report) {
  return {{"schema", 1},
          {"complete", report.gaps.empty()},
          {"gaps", convert(report.gaps)},
          {"used_gpu", report.used_gpu},
          {"order_only", report.order_only},
          {"partial", report.is_partial},
          {"findings", convert(report.findings, report)},
          {"suppressed", report.suppressed.size()},
          {"timers", convert(report.timers, report)},
          {"claims", convert(report.claims)},
          {"claim_counts", convert(report.claim_counts)},
          {"reruns", report.reruns ? Json(*report.reruns) : Json()},
          {"kernels", convert(report.kernels)},
          {"copies", convert(report.copies)},
          {"ranges", convert(report.ranges)},
          {"lines", report.lines ? convert(*report.lines) : Json()},
          {"conditions", convert(report.conditions)}};
}

std::string json_report(const Report& report) { return json_text(json_of(report)); }

}  // namespace gputrace
