#include "launcher/compare/presentation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "launcher/formats/html.h"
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

/// Builds "of 5 printed numbers, 1 slower (copy +12.0%), 4 same".
class Verdicts {
 public:
  explicit Verdicts(std::string_view noun) : noun_(noun) {}

  void add(const std::string& name, Verdict verdict, std::optional<double> percent) {
    Tally& tally = tallies_[verdict];
    ++tally.count;
    ++all_;
    if ((verdict == Verdict::slower || verdict == Verdict::faster) &&
        std::abs(percent.value_or(0)) > tally.largest) {
      tally.largest = std::abs(percent.value_or(0));
      tally.example =
          fmt::format("{}{:+.1f}%", name.empty() ? "" : shorten(printable(name), 40) + ' ',
                      percent.value_or(0));
    }
  }

  /// The worst first. Empty if nothing was added.
  [[nodiscard]] std::string text() const {
    std::vector<std::string> parts;
    for (const Verdict verdict :
         {Verdict::slower, Verdict::faster, Verdict::same, Verdict::too_noisy, Verdict::only_new,
          Verdict::only_old, Verdict::unknown}) {
      const auto found = tallies_.find(verdict);
      if (found == tallies_.end()) continue;
      const Tally& tally = found->second;
      parts.push_back(fmt::format(
          "{} {}", tally.count, verdict == Verdict::unknown ? "not compared" : words_for(verdict)));
      if (!tally.example.empty())
        parts.back() += fmt::format(" ({}{})", tally.count > 1 ? "most: " : "", tally.example);
    }
    return all_ > 0 ? fmt::format("of {}, {}", counted(all_, noun_), fmt::join(parts, ", ")) : "";
  }

 private:
  struct Tally {
    std::size_t count = 0;
    double largest = 0;
    std::string example;
  };

  std::string_view noun_;
  std::size_t all_ = 0;
  std::map<Verdict, Tally> tallies_;
};

/// Kernels that no timer holds are set-up, and say nothing of the result.
std::string summary_of(std::span<const KernelChange> kernels) {
  Verdicts summary("timed kernel");
  for (const KernelChange& kernel : kernels) {
    if (!kernel.is_untimed) summary.add(kernel.name, kernel.gpu.verdict, kernel.gpu.percent());
  }
  return summary.text();
}

void add_summaries(Page& page, std::vector<std::string> lines) {
  std::erase(lines, "");
  if (lines.empty()) lines.emplace_back("neither run has a timer or a kernel");
  for (const std::string& line : lines) page.conclusion({line});
}

void add_summaries(Page& page, const Comparison& comparison) {
  Verdicts printed("printed number");
  for (const ClaimChange& claim : comparison.claims)
    printed.add(claim.label, claim.time.verdict, claim.time.percent());
  Verdicts timers("timer");
  for (const TimerChange& timer : comparison.timers) {
    const Change& change = timer.gpu.verdict != Verdict::unknown ? timer.gpu : timer.reported;
    if (timer.gates || !timer.reported.percent())
      timers.add(timer.title, change.verdict, change.percent());
  }
  add_summaries(page, {summary_of(comparison.kernels), timers.text(), printed.text()});
}

void add_kernels(Page& page, std::span<const KernelChange> all, const std::string& first,
                 const std::string& second) {
  std::vector<Page::Row> kernels{
      {{"Kernel"}, {"Calls"}, {first}, {second}, {"Change"}, {"Verdict"}}};
  for (const auto& [name, old_count, new_count, gpu, is_untimed] : all) {
    kernels.push_back(row_of(name,
                             old_count == new_count ? std::to_string(new_count)
                                                    : fmt::format("{} to {}", old_count, new_count),
                             gpu));
    if (is_untimed) kernels.back().back() = {words_for(gpu.verdict) + ", not timed"};
  }
  page.table(std::move(kernels), "<>>>><", false);
}

fmt::text_style warning_style() {
  return fmt::emphasis::bold | fmt::fg(fmt::terminal_color::yellow);
}

void add_gaps(Page& page, std::span<const Gap> gaps) {
  for (const Gap& gap : gaps)
    page.paragraph({"gap: ", warning_style()}, {fmt::format("{} [{}]", gap.message, gap.kind)});
}

Json convert(const KernelChange& kernel) {
  return {{"name", kernel.name},
          {"old_count", kernel.old_count},
          {"new_count", kernel.new_count},
          {"gpu_busy", convert(kernel.gpu)},
          {"gates", !kernel.is_untimed}};
}

Json convert(const ClaimChange& claim) {
  return {{"label", claim.label},
          {"unit", claim.unit},
          {"old", claim.old_value},
          {"new", claim.new_value},
          {"verdict", convert(claim.time)["verdict"]},
          {"percent", or_null(claim.time.percent())},
          {"not_compared_because", or_null(claim.objection)},
          {"gates", claim.gates}};
}

Page::Row row_of(const ClaimChange& claim) {
  Page::Row row = row_of(claim.label, claim.unit, claim.time);
  row[2] = {rounded(claim.old_value)};
  row[3] = {rounded(claim.new_value)};
  if (!claim.objection.empty()) row.back() = {claim.objection, warning_style()};
  return row;
}

/// A row that is not ranked shows the traced runs' numbers.
ClaimChange change_in(const RaceRow& row) {
  const ClaimPair& pair = row.claims;
  const auto number = [&](const std::vector<double>& times, const JudgedClaim& traced) {
    return pair.number_for(median(times).value_or(pair.time_of(traced, traced.value)));
  };
  return {pair.label,
          pair.unit(),
          number(row.first_times, *pair.before.back()),
          number(row.own_times, *pair.after.back()),
          {row.verdict, 1, row.ratio},
          pair.can_gate(),
          row.objection.empty() && !row.ratio ? "not printed untraced" : row.objection};
}

std::string text_of(const Comparison& comparison, Page page) {
  std::vector<Page::Row> claims{{{"Printed"}, {"Unit"}, {"Old"}, {"New"}, {"Time"}, {"Verdict"}}};
  for (const ClaimChange& claim : comparison.claims) claims.push_back(row_of(claim));
  page.table(std::move(claims), "<<>>><", false);
  page.begin_details("Timers and kernels");
  std::vector<Page::Row> timers{
      {{"Timer"}, {"Median of"}, {"Old"}, {"New"}, {"Change"}, {"Verdict"}}};
  for (const TimerChange& timer : comparison.timers) {
    if (!timer.gates && timer.reported.percent()) continue;
    timers.push_back(row_of(timer.title, "measured", timer.reported));
    timers.push_back(row_of("", "GPU busy", timer.gpu));
  }
  page.table(std::move(timers), "<<>>><", true);
  add_kernels(page, comparison.kernels, "Old", "New");
  page.end_details();

  for (const TimerChange& timer : comparison.timers) {
    if (!timer.only_seems_faster()) continue;
    page.paragraph(
        {"warning: ", warning_style()},
        {fmt::format("{}: the program's time improved, and the GPU's did not. {}", timer.title,
                     timer.verdict == verdict_ok
                         ? "The gain is on the host."
                         : fmt::format("In the new run this timer is {}.", timer.verdict))});
  }
  add_gaps(page, comparison.gaps);
  add_summaries(page, comparison);
  return page.text();
}

std::string text_of(const Race& race, Page page) {
  const std::string first = name_of_command(0);
  std::vector<std::string> summaries;
  std::vector<Gap> gaps;
  for (std::size_t command = 1; command <= race.traced.size(); ++command) {
    const std::string name = name_of_command(command);
    std::vector<Page::Row> rows{
        {{"Printed"}, {"Unit"}, {first}, {name}, {"Time"}, {"95% interval"}, {"Verdict"}}};
    Verdicts printed("printed number");
    for (const RaceRow& row : race.rows) {
      if (row.command != command) continue;
      const ClaimChange change = change_in(row);
      Page::Row& cells = rows.emplace_back(row_of(change));
      if (change.objection.empty() && !row.interval) cells.back() = {"too few rounds"};
      if (!row.claims.is_confirmed() && change.objection.empty())
        cells.back().text += ", not confirmed";
      cells.insert(cells.end() - 1, {row.interval ? fmt::format("{:+.1f}% to {:+.1f}%",
                                                                100 * (row.interval->low - 1),
                                                                100 * (row.interval->high - 1))
                                                  : "-"});
      printed.add(change.label, row.verdict, change.time.percent());
    }
    page.table(std::move(rows), "<<>>>><", false);
    const Comparison& traced = race.traced[command - 1];
    page.begin_details("Kernels");
    add_kernels(page, traced.kernels, first, name);
    page.end_details();
    for (const Gap& gap : traced.gaps) add_once(gaps, gap);
    summaries.push_back(fmt::format("{} against {}: {}", name, first, printed.text()));
  }
  page.paragraph({}, {fmt::format("The printed numbers are medians of {} of untraced runs. The "
                                  "kernels are from one traced run of each command.",
                                  counted(race.rounds, "round")),
                      fmt::emphasis::faint});
  add_gaps(page, gaps);
  add_summaries(page, std::move(summaries));
  return page.text();
}

Json json_of(const Race& race) {
  const auto is_complete = [](const Comparison& one) { return one.gaps.empty(); };
  Json json{{"schema", 1},
            {"complete", std::ranges::all_of(race.traced, is_complete)},
            {"rounds", race.rounds},
            {"claims", Json::array()},
            {"kernels", Json::array()}};
  for (const RaceRow& row : race.rows) {
    Json& claim = json["claims"].emplace_back(convert(change_in(row)));
    claim["command"] = row.command;
    claim["ratio"] = or_null(row.ratio);
    claim["interval"] = row.interval ? Json{row.interval->low, row.interval->high} : Json();
  }
  for (std::size_t i = 0; i < race.traced.size(); ++i) {
    for (const KernelChange& kernel : race.traced[i].kernels)
      json["kernels"].emplace_back(convert(kernel))["command"] = i + 1;
  }
  return json;
}

}  // namespace

std::string terminal_comparison(const Comparison& comparison, bool in_colour) {
  return text_of(comparison, Page(in_colour));
}

std::string markdown_comparison(const Comparison& comparison) {
  return text_of(comparison, Page::in_markdown());
}

std::string terminal_race(const Race& race, bool in_colour) {
  return text_of(race, Page(in_colour));
}

std::string markdown_race(const Race& race) { return text_of(race, Page::in_markdown()); }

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
  for (const ClaimChange& claim : comparison.claims) json["claims"].push_back(convert(claim));
  for (const KernelChange& kernel : comparison.kernels) json["kernels"].push_back(convert(kernel));
  return json_text(json);
}

std::string json_race(const Race& race) { return json_text(json_of(race)); }

std::string html_race(const Race& race) {
  Json json = json_of(race);
  for (std::size_t i = 0; i <= race.traced.size(); ++i) json["names"].push_back(name_of_command(i));
  return html_race_page(json);
}

}  // namespace gputrace
