#include "launcher/formats/work_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "launcher/formats/finding_blocks.h"
#include "launcher/support/text.h"
#include "launcher/verdicts/timer_titles.h"

namespace gputrace {
namespace {

std::string rest_of(std::size_t all, std::size_t most, std::string_view noun) {
  return all > most ? fmt::format("and {}, which --json lists", counted(all - most, noun)) : "";
}

/// The calls of a kernel at one size, or all those of a kind of copy.
struct Shape {
  const WorkSummary* work = nullptr;
  /// Zero if there is only one.
  std::uint32_t size = 0;
  const CallTimes* calls = nullptr;
  double total_ms = 0;
};

/// The longest in total first.
std::vector<Shape> timed_shapes_in(const Report& report) {
  std::vector<Shape> shapes;
  for (const auto* const part : {&report.kernels, &report.copies}) {
    for (const WorkSummary& work : *part) {
      // A trace of format 1 does not say which calls were timed.
      if (work.timed.empty() && !work.is_untimed)
        shapes.push_back({&work, 0, &work, work.total_ms()});
      for (const auto& [size, calls] : work.timed)
        shapes.push_back({&work, work.timed.size() > 1 ? size : 0, &calls, calls.total_ms()});
    }
  }
  std::ranges::stable_sort(shapes, std::greater(), &Shape::total_ms);
  return shapes;
}

}  // namespace

KernelNames kernel_names_in(const Report& report) {
  std::vector<std::string> names(report.kernels.size());
  std::ranges::transform(report.kernels, names.begin(), &WorkSummary::name);
  return KernelNames(names);
}

std::string spread_across(std::vector<RankTimes> ranks, Time time) {
  std::erase_if(ranks, [&](const RankTimes& rank) { return !(rank.medians.*time); });
  if (ranks.size() < 2) return {};
  const auto ms_of = [&](const RankTimes& rank) { return (rank.medians.*time).value_or(0); };
  const auto [least, most] = std::ranges::minmax(ranks, {}, ms_of);
  return fmt::format("{} (rank {}) to {} (rank {})", duration(ms_of(least)), least.rank,
                     duration(ms_of(most)), most.rank);
}

void add_timers(Page& page, const Report& report, std::size_t most) {
  const std::vector<std::string> titles = titles_of(report.timers);
  std::vector<Page::Row> rows{
      {{"Timer"}, {"Kind"}, {"Runs"}, {"Measured"}, {"GPU busy"}, {"Verdict"}}};
  for (const TimerSummary& timer : report.timers | std::views::take(most)) {
    const auto [reported, busy, span, is_estimated] = medians_of(timer.runs);
    rows.push_back({{titles[rows.size() - 1]},
                    {timer.kind == TimerKind::host_clock ? "host" : "event"},
                    {std::to_string(timer.runs.size())},
                    {reported ? duration(*reported) : "no value"},
                    {busy ? gpu_time(*busy, is_estimated) : "unknown"},
                    {timer.verdict, timer.verdict == verdict_ok
                                        ? fmt::emphasis::bold | fmt::fg(fmt::terminal_color::green)
                                        : style_of(timer.severity)}});
  }
  page.table(std::move(rows), "<<>>><", true, rest_of(report.timers.size(), most, "more timer"));
}

void add_ranges(Page& page, const Report& report, std::size_t most) {
  std::vector<Page::Row> rows{
      {{"NVTX range"}, {"Calls"}, {"Host total"}, {"GPU total"}, {"GPU median"}}};
  for (const RangeSummary& range :
       std::span(report.ranges).first(std::min(report.ranges.size(), most))) {
    const Spread host = spread_of(milliseconds_of(range.lengths)).value_or(Spread{});
    const std::optional<Spread> gpu = gpu_spread_of(range);
    rows.push_back({{range.name},
                    {std::to_string(host.count)},
                    {duration(host.total())},
                    {gpu ? gpu_time(gpu->total(), range.is_estimated) : "unknown"},
                    {gpu ? gpu_time(gpu->median, range.is_estimated) : "unknown"}});
  }
  page.table(std::move(rows), "<>>>>", false, rest_of(report.ranges.size(), most, "more range"));
}

void add_all_work(Page& page, const Report& report, std::size_t most) {
  const KernelNames names = kernel_names_in(report);
  std::vector<Page::Row> rows{
      {{"Kernel or copy"}, {"Calls"}, {"Total"}, {"Median"}, {"Min"}, {"Max"}}};
  for (const auto part : {std::span(report.kernels).first(std::min(report.kernels.size(), most)),
                          std::span(report.copies)}) {
    for (const WorkSummary& work : part) {
      const Spread spread = spread_of(milliseconds_of(work.lengths)).value_or(Spread{});
      rows.push_back({{names.of(work.name)},
                      {std::to_string(work.count())},
                      {gpu_time(work.total_ms(), work.unsampled > 0)},
                      {duration(spread.median)},
                      {duration(spread.min)},
                      {duration(spread.max)}});
    }
  }
  page.table(std::move(rows), "<>>>>>", true, rest_of(report.kernels.size(), most, "more kernel"));
}

void add_timed_work(Page& page, const Report& report, std::size_t most) {
  const std::vector<Shape> shapes = timed_shapes_in(report);
  const auto shown = shapes | std::views::take(most);
  const bool has_sizes = std::ranges::any_of(shown, [](const Shape& one) { return one.size > 0; });
  const bool is_opencl = std::ranges::any_of(report.kernels, &WorkSummary::is_opencl);
  const KernelNames names = kernel_names_in(report);
  std::vector<Page::Row> rows{
      {{shapes.size() > most ? fmt::format("Kernel or copy, top {} of {}", most, shapes.size())
                             : "Kernel or copy"},
       {"Calls"},
       {"Total"},
       {"Median"}}};
  if (has_sizes) rows.front().push_back({is_opencl ? "Work-items" : "Blocks"});
  for (const Shape& shape : shown) {
    rows.push_back({{names.of(shape.work->name)},
                    {std::to_string(shape.calls->count())},
                    {gpu_time(shape.total_ms, shape.calls->unsampled > 0)},
                    {shape.calls->lengths.empty()
                         ? "unknown"
                         : duration(median(milliseconds_of(shape.calls->lengths)).value_or(0))}});
    if (has_sizes) rows.back().push_back({shape.size > 0 ? std::to_string(shape.size) : ""});
  }
  page.table(std::move(rows), has_sizes ? "<>>>>" : "<>>>", true);
}

void add_distributions(Page& page, const Report& report, bool is_verbose) {
  const std::vector<std::string> titles = titles_of(report.timers);
  std::vector<Page::Row> by_run{
      {{"GPU busy, by run"}, {"Mean"}, {"First"}, {"Later: min"}, {"max"}, {"std dev"}}};
  std::vector<Page::Row> by_rank{{{"GPU busy, by rank"}, {"Ranks"}, {"Medians"}}};
  for (std::size_t i = 0; i < report.timers.size(); ++i) {
    const TimerSummary& timer = report.timers[i];
    const std::vector<RankTimes> ranks = ranks_of(report, timer.runs);
    if (const std::string spread = spread_across(ranks, &Times::gpu_busy_ms); !spread.empty()) {
      by_rank.push_back({{titles[i]}, {std::to_string(ranks.size())}, {spread}});
    }
    const auto [first, mean, later] =
        distribution_of(values_of(timer.runs, &Times::gpu_busy_ms)).value_or(Distribution{});
    if (!is_verbose || !later || !later->deviation || timer.runs.size() <= ranks.size()) continue;
    by_run.push_back({{titles[i]},
                      {gpu_time(mean, medians_of(timer.runs).is_estimated)},
                      {duration(first)},
                      {duration(later->min)},
                      {duration(later->max)},
                      {duration(*later->deviation)}});
  }
  page.table(std::move(by_run), "<>>>>>", true);
  page.table(std::move(by_rank), "<><", true);
}

}  // namespace gputrace
