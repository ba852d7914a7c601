#include "launcher/compare/presentation.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "launcher/formats/json.h"
#include "launcher/formats/page.h"
#include "launcher/support/text.h"

namespace gputrace {
namespace {

using Verdict = Change::Verdict;

std::string words_for(Verdict verdict) {
  constexpr std::array words{"unknown",           "faster",      "slower",     "same",
                             "too noisy to tell", "only in old", "only in new"};
  return words.at(static_cast<std::size_t>(verdict));
}

Page::Row row_of(const std::string& name, const std::string& what, const Change& change) {
  const auto time = [](std::optional<double> ms) { return Page::Cell{ms ? duration(*ms) : "-"}; };
  fmt::text_style style;
  if (change.verdict == Verdict::faster) style = fmt::fg(fmt::terminal_color::green);
  if (change.verdict == Verdict::slower) style = fmt::fg(fmt::terminal_color::red);
  const std::optional<double> percent = change.percent();
  return {{name},
          {what},
          time(change.old_ms),
          time(change.new_ms),
          {percent ? fmt::format("{:+.1f}%", *percent) : "-"},
          {words_for(change.verdict), style}};
}

Json convert(const Change& change) {
  constexpr std::array names{"unknown",   "faster",   "slower",  "same",
                             "too-noisy", "only-old", "only-new"};
  return {{"verdict", names.at(static_cast<std::size_t>(change.verdict))},
          {"old_ms", or_null(change.old_ms)},
          {"new_ms", or_null(change.new_ms)},
          {"percent", or_null(change.percent())}};
}

std::string summary_of(const Comparison& comparison) {
  std::map<Verdict, int> counts;
  for (const TimerChange& timer : comparison.timers) {
    if (timer.gates || !timer.reported.percent())
      ++counts[(timer.gpu.verdict != Verdict::unknown ? timer.gpu : timer.reported).verdict];
  }
  for (const ClaimChange& claim : comparison.claims) ++counts[claim.time.verdict];
  for (const KernelChange& kernel : comparison.kernels) ++counts[kernel.gpu.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, words_for(verdict)));
  return parts.empty() ? "neither run has a timer or a kernel"
                       : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string terminal_comparison(const Comparison& comparison, bool in_colour) {
  Page page(in_colour);
  std::vector<Page::Row> timers{
      {{"Timer"}, {"Median of"}, {"Old"}, {"New"}, {"Change"}, {"Verdict"}}};
  for (const TimerChange& timer : comparison.timers) {
    if (!timer.gates && timer.reported.percent()) continue;
    timers.push_back(row_of(timer.title(), "measured", timer.reported));
    timers.push_back(row_of("", "GPU busy", timer.gpu));
  }
  page.table(std::move(timers), "<<>>><", true);
  std::vector<Page::Row> claims{{{"Printed"}, {"Unit"}, {"Old"}, {"New"}, {"Time"}, {"Verdict"}}};
  for (const ClaimChange& claim : comparison.claims) {
    Page::Row& row = claims.emplace_back(row_of(claim.label, claim.unit, claim.time));
    row[2] = {rounded(claim.old_value)};
    row[3] = {rounded(claim.new_value)};
  }
  page.table(std::move(claims), "<<>>><", false);

  std::vector<Page::Row> kernels{
      {{"Kernel"}, {"Calls"}, {"Old"}, {"New"}, {"Change"}, {"Verdict"}}};
  for (const auto& [name, old_count, new_count, gpu, is_untimed] : comparison.kernels) {
    kernels.push_back(row_of(name,
                             old_count == new_count ? std::to_string(new_count)
                                                    : fmt::format("{} to {}", old_count, new_count),
                             gpu));
    if (is_untimed) kernels.back().back() = {words_for(gpu.verdict) + ", not timed"};
  }
  page.table(std::move(kernels), "<>>>><", false);

  const fmt::text_style warning = fmt::emphasis::bold | fmt::fg(fmt::terminal_color::yellow);
  for (const TimerChange& timer : comparison.timers) {
    if (!timer.only_seems_faster()) continue;
    page.paragraph(
        {"warning: ", warning},
        {fmt::format("{}: the program's time improved, and the GPU's did not. {}", timer.title(),
                     timer.verdict == verdict_ok
                         ? "The gain is on the host."
                         : fmt::format("In the new run this timer is {}.", timer.verdict))});
  }
  for (const Gap& gap : comparison.gaps)
    page.paragraph({"gap: ", warning}, {fmt::format("{} [{}]", gap.message, gap.kind)});
  page.paragraph({"gputrace: ", fmt::emphasis::bold}, {summary_of(comparison)});
  return page.text();
}

std::string json_comparison(const Comparison& comparison) {
  Json json{{"schema", 1},
            {"complete", comparison.gaps.empty()},
            {"timers", Json::array()},
            {"claims", Json::array()},
            {"kernels", Json::array()}};
  for (const TimerChange& timer : comparison.timers) {
    json["timers"].push_back({{"label", timer.label},
                              {"shape", or_null(timer.shape)},
                              {"reported", convert(timer.reported)},
                              {"gpu_busy", convert(timer.gpu)},
                              {"only_seems_faster", timer.only_seems_faster()},
                              {"gates", timer.gates}});
  }
  for (const ClaimChange& claim : comparison.claims) {
    json["claims"].push_back({{"label", claim.label},
                              {"unit", claim.unit},
                              {"old", claim.old_value},
                              {"new", claim.new_value},
                              {"verdict", convert(claim.time)["verdict"]},
                              {"percent", or_null(claim.time.percent())},
                              {"gates", claim.gates}});
  }
  for (const auto& [name, old_count, new_count, gpu, is_untimed] : comparison.kernels) {
    json["kernels"].push_back({{"name", name},
                               {"old_count", old_count},
                               {"new_count", new_count},
                               {"gpu_busy", convert(gpu)},
                               {"gates", !is_untimed}});
  }
  return json_text(json);
}

}  // namespace gputrace
