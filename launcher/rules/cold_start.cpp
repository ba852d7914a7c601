// One-off set-up falls inside a timer.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "launcher/rules/judging.h"
#include "launcher/rules/warm_runs.h"
#include "launcher/support/statistics.h"
#include "launcher/support/text.h"
#include "launcher/support/words.h"
#include "launcher/timers/measure/split_runs.h"

namespace gputrace::cold_start {
namespace {

constexpr double noted_share = 0.05;
constexpr double warning_share = 0.2;
/// The warm runs that a cold one is compared with are the first few.
constexpr std::size_t most_warm_runs = 50;

/// Medians over warm runs, or nothing if there are none.
struct Warm {
  std::optional<double> time_ms;
  /// The GPU's idle time per submission.
  std::optional<double> idle_ms;
};

Warm warm_part_of(const Usage& usage) {
  std::vector<double> times;
  std::vector<double> idle;
  for (const MeasuredRun& run : usage.all_runs.subspan(usage.formula.first)) {
    if (!is_warm(run) || !run.split) continue;
    times.push_back(recurring_ms(*run.split));
    idle.push_back(run.split->sum_of(idle_parts) / run.truth.work.all);
    if (times.size() == most_warm_runs) break;
  }
  return {median(times), median(idle)};
}

/// When the last of the run's set-up ended, if a library such as cuBLAS did some of it. Such a
/// library also spends host time between its driver calls, which the trace does not show.
std::optional<Nanos> end_of_library_set_up(const MeasuredRun& run) {
  bool is_a_librarys = false;
  Nanos end = 0;
  for (const Overhead& overhead : run.timeline->overheads) {
    if (overhead.begin < run.start_time || overhead.begin > run.stop_time ||
        std::ranges::count(set_up_parts, part_of(overhead.kind)) == 0)
      continue;
    end = std::max(end, overhead.end);
    if (overhead.stack == nullptr) continue;
    is_a_librarys =
        is_a_librarys || overhead.stack->frames().front().module != overhead.stack->site().module;
  }
  return is_a_librarys ? std::optional(end) : std::nullopt;
}

/// The GPU's idle time per submission, measured on the submissions after `time`. A typical value if
/// those are less than half of the run.
double idle_ms_after(const MeasuredRun& run, Nanos time) {
  constexpr double usual_launch_ms = 0.01;
  const WorkRange range = run.range.value_or(WorkRange{});
  const auto all = std::span(run.timeline->work).subspan(range.first, range.size());
  const auto later = std::ranges::lower_bound(all, time, {}, &Work::submitted);
  const auto count = static_cast<double>(all.end() - later);
  if (count < 2 || 2 * count < range.size()) return usual_launch_ms;
  return std::max(0.0, to_ms(window_of(run).end - later->submitted) / count -
                           run.truth.busy_ms.value_or(0) / range.size());
}

/// What the run would take after a warm-up. It assumes that the GPU idles no more than in warm
/// runs, or than after the set-up. If neither is known, presumed compilation is not counted as
/// set-up.
double warm_ms_of(const MeasuredRun& run, const Warm& warm, bool has_few_runs) {
  if (!run.split) return run.reported_ms.value_or(0);
  const Split& split = *run.split;
  if (!is_cold(run)) return split.total() - split[Part::gputrace];
  const double most = recurring_ms(split) + split.presumed_jit;
  const double submissions = run.truth.work.all;
  if (warm.idle_ms) return std::min(most, split.sum_of(gpu_parts) + *warm.idle_ms * submissions);
  const std::optional<Nanos> end = has_few_runs ? end_of_library_set_up(run) : std::nullopt;
  return end ? std::min(most, split.sum_of(gpu_parts) + idle_ms_after(run, *end) * submissions)
             : most;
}

/// The run's compilation, if it counts against this number. An estimate from later iterations also
/// removes all that precedes the loop, which a total may be meant to include.
const Compilation* compilation_in(const MeasuredRun& run, const Usage& usage) {
  const bool is_per_pass =
      usage.label().is_per_item ||
      (usage.claim != nullptr && (usage.claim->tie->summary.divisor > 1 || usage.claim->is_rate()));
  return run.compilation && (run.compilation->basis != Compilation::Basis::later_passes ||
                             run.compilation->is_tight || is_per_pass)
             ? run.compilation.get()
             : nullptr;
}

std::optional<double> repair(const Usage& usage) {
  const Warm warm = warm_part_of(usage);
  return usage.total([&](const MeasuredRun& run) {
    const double ms = warm_ms_of(run, warm, usage.all_runs.size() <= most_warm_runs);
    const Compilation* const compilation = compilation_in(run, usage);
    return compilation != nullptr && is_cold(run) ? std::min(ms, compilation->warm_ms) : ms;
  });
}

/// The share of the number that a warm-up would take away. gputrace's own stalls are left out.
double share_of_set_up(const Usage& usage) {
  const double all = usage.total([](const MeasuredRun& run) {
    return run.split ? run.split->total() - (*run.split)[Part::gputrace]
                     : run.reported_ms.value_or(0);
  });
  return all > 0 ? 1 - repair(usage).value_or(all) / all : 0;
}

/// Whether this is the first row of a log of iterations, where a reader expects a cold run and sees
/// the warm ones beside it. In a sweep of sizes, a reader would take it for that size's time.
bool is_first_of_its_rounds(const Usage& usage) {
  const Series& series = *usage.claim->series;
  if (series.size() < 2 || usage.formula.last == usage.all_runs.size()) return false;
  // In a moving average, the first iteration also affects later rows.
  if (usage.claim->is_tied_by_replay() &&
      (usage.claim->position > 0 || series.size() < usage.all_runs.size()))
    return false;
  if (usage.label().numbers_rounds) return true;
  // A row of a sweep may have its size on the line above, which `row` includes.
  const std::string_view row = usage.runs().front().row;
  if (std::ranges::any_of(row, is_digit) && row != usage.all_runs[usage.formula.last].row)
    return false;
  // Otherwise the rows must count up by one, or have no whole number at all.
  const auto first_integer = [&](std::uint32_t position) {
    const std::string_view line = series.line_of(position);
    const std::string_view lead =
        line.substr(0, static_cast<std::size_t>(series.text_of(position).data() - line.data()));
    long long value = -1;
    const char* const end =
        std::from_chars(std::ranges::find_if(lead, is_digit), lead.end(), value).ptr;
    return end != lead.end() && *end == '.' ? -1 : value;
  };
  const long long first = first_integer(0);
  return first < 0 || (first <= 1 && first_integer(1) == first + 1 &&
                       first_integer(series.size() - 1) == first + series.size() - 1);
}

Objection judge(const Usage& usage) {
  if (usage.severity > Severity::note || usage.is_printed_elsewhere || usage.label().means_set_up ||
      is_whole_run_total(usage))
    return {};
  Runs cold = runs_where(usage, is_cold);
  // A run that misses kernels still counts as cold, but only if it is printed as the GPU's time.
  if (usage.claim == nullptr || usage.label().may_mean_launch_time)
    std::erase_if(cold, [](const MeasuredRun* run) { return run->truth.missed.computing > 0; });
  if (cold.empty()) return {};
  if (usage.claim == nullptr) return {Severity::note, std::move(cold)};
  const double share = share_of_set_up(usage);
  if (share < noted_share) return {};
  return {
      share >= warning_share && !is_first_of_its_rounds(usage) ? Severity::warning : Severity::note,
      std::move(cold)};
}

std::string fix_for(Part cause, bool recurs) {
  if (cause == Part::migration)
    return "prefetch the memory with cudaMemPrefetchAsync before the timer starts";
  if (cause == Part::library_set_up)
    return "create the library's handle or plan before the timer starts, and warm it up with one "
           "call";
  if (recurs) return "do the set-up once, outside the loop";
  if (cause == Part::graph_capture)
    return "record the graph before the timer starts; torch.compile does so in its second call, so "
           "warm it up three times";
  return "warm up: run the same work once, and wait for it, before the timer starts";
}

Explanation explain(const Timer& /*timer*/, const Usage& usage, const MeasuredRun& /*run*/) {
  const Runs cold = runs_where(usage, is_cold);
  const Split split = mean_split(cold).value_or(Split{});
  const std::optional<double> warm_ms = warm_part_of(usage).time_ms;
  Part cause = split.largest_of(set_up_parts);
  const std::string runs =
      cold.size() == 1 ? "one run" : fmt::format("each of {} runs", cold.size());
  std::string message = fmt::format("Set-up takes {}{} of {}, the largest part in {}.",
                                    split.presumed_jit > 0 ? "up to " : "",
                                    duration(split.sum_of(set_up_parts)), runs, words_for(cause));
  if (const Compilation* const compilation = compilation_in(*cold.front(), usage)) {
    const double extra_ms = cold.front()->split.value_or(Split{}).total() - compilation->warm_ms;
    if (extra_ms > 2 * split.sum_of(set_up_parts)) {
      const bool is_a_graph = split[Part::graph_capture] > split[Part::jit];
      cause = is_a_graph ? Part::graph_capture : Part::jit;
      message = fmt::format("{} in {}, which takes {} longer than {} show.",
                            is_a_graph ? "A CUDA graph is recorded" : "Code is compiled or tuned",
                            runs, duration(extra_ms),
                            compilation->basis == Compilation::Basis::later_runs
                                ? "the later runs"
                                : "its loop's later passes");
    }
  }
  if (const double share = share_of_set_up(usage); usage.claim != nullptr && share >= warning_share)
    message += fmt::format(" It accounts for {} of the printed time.", percent(share, 1));
  // Graph capture loads kernels of its own, which a warm-up without capture does not load.
  if (split[Part::graph_capture] > 0 && cause == Part::module_loading) cause = Part::graph_capture;
  if (warm_ms) message += fmt::format(" A warm run takes {}.", duration(*warm_ms));
  return {"one-off set-up falls inside the timer", message,
          fix_for(cause, cold.size() > 2 && !warm_ms), split};
}

}  // namespace

extern const Rule rule{"cold-start", judge, explain, repair};

}  // namespace gputrace::cold_start
