#include "launcher/timers/measure/compilation.h"

#include <algorithm>
#include <ranges>

#include "launcher/timers/measure/set_up.h"
#include "launcher/timers/measure/split_runs.h"

namespace gputrace {
namespace {

/// One iteration of a loop is searched for among this many of the run's last submissions.
constexpr std::uint32_t longest_pass = 2000;
/// Submissions that may follow the loop, such as a copy of its result.
constexpr std::uint32_t most_after_loop = 4;
/// The next warm run is looked for among this many.
constexpr std::size_t most_later_runs = 8;
/// The most lines from a timer's start to the call in its loop: allows the loop header and one
/// more.
constexpr int most_lines_between = 3;

bool starts_just_above(const MeasuredRun& run, const Stack& call) {
  const auto [start, timed] = deepest_shared_frames(*run.start_stack, call);
  return start != nullptr && start->line > 0 && timed->line >= start->line &&
         timed->line - start->line <= most_lines_between;
}

}  // namespace

CompilationFinder::CompilationFinder(const Timeline& timeline, const WorkSums& sums)
    : timeline_(timeline), sums_(sums) {
  NewCodeTest loads_new_code;
  for (const Overhead& overhead : timeline.overheads) {
    if (loads_new_code(overhead)) loads_.push_back(&overhead);
  }
}

std::span<const Overhead* const> CompilationFinder::loads_in(const MeasuredRun& run) const {
  return {std::ranges::lower_bound(loads_, run.start_time, {}, &Overhead::begin),
          std::ranges::lower_bound(loads_, run.stop_time, {}, &Overhead::begin)};
}

/// Estimates the warm time from a later run. The cold run ends with the same submissions as the
/// warm run, after any that an autotuner launched.
std::optional<double> CompilationFinder::warm_ms_by_run(const MeasuredRun& run,
                                                        const MeasuredRun& later) const {
  const WorkRange cold = run.range.value_or(WorkRange{});
  const WorkRange warm = later.range.value_or(WorkRange{});
  if (!later.split || warm.size() == 0 || warm.size() > cold.size() ||
      !timeline_.work[cold.last - 1].stack->site().is_same_line(
          timeline_.work[warm.last - 1].stack->site()))
    return std::nullopt;
  const std::optional<Coverage> own = sums_.cover({cold.last - warm.size(), cold.last});
  return own ? std::optional(to_ms(own->busy) + later.split->sum_of(idle_parts)) : std::nullopt;
}

/// Estimates the warm time from the later iterations of the run's loop. The submission that repeats
/// least often marks the end of an iteration.
std::optional<double> CompilationFinder::warm_ms_by_passes(const MeasuredRun& run, WorkRange range,
                                                           Nanos warm_from) const {
  IndexList::Part passes;
  for (WorkIndex i = range.last; i-- > range.last - std::min(range.size(), longest_pass);) {
    if (timeline_.work[i].submitted < warm_from) break;
    const IndexList::Part repeats = sums_.repeats_of(range, i);
    if (repeats.size() < 2 || (!passes.empty() && repeats.size() >= passes.size())) continue;
    // A tuner's trials also repeat, but end long before the run does.
    const WorkIndex pass_length = repeats.back() - repeats.end()[-2];
    if (range.last - repeats.back() <= pass_length + most_after_loop) passes = repeats;
  }
  if (passes.empty()) return std::nullopt;
  const std::ptrdiff_t later = std::ssize(passes) / 2;
  const Work& middle = timeline_.work[passes.end()[-1 - later]];
  const std::optional<Nanos> from = timeline_.end_of(middle);
  const std::optional<Nanos> to = timeline_.end_of(timeline_.work[passes.back()]);
  if (!from || !to || middle.submitted < warm_from) return std::nullopt;
  const double pass_ms = to_ms(*to - *from) / static_cast<double>(later);
  return pass_ms * static_cast<double>(passes.size()) +
         to_ms(std::max<Nanos>(0, window_of(run).end - *to));
}

void CompilationFinder::find(std::span<MeasuredRun> runs) const {
  using Basis = Compilation::Basis;
  for (std::size_t i = 0; i < runs.size() && !loads_.empty(); ++i) {
    MeasuredRun& run = runs[i];
    const auto loads = loads_in(run);
    if (loads.empty() || !run.split || !run.range || run.range->size() == 0) continue;
    const Stack& last_call = *timeline_.work[run.range->last - 1].stack;
    const bool is_tight =
        starts_just_above(run, *loads.front()->stack) ||
        (!loads.front()->stack->site().is_user_code() && starts_just_above(run, last_call));
    const auto set = [&](std::optional<double> warm_ms, Basis basis) {
      if (warm_ms && !run.compilation)
        run.compilation =
            std::make_shared<const Compilation>(Compilation{*warm_ms, basis, is_tight});
    };
    for (const MeasuredRun& later : runs.subspan(i + 1) | std::views::take(most_later_runs)) {
      if (loads_in(later).empty()) set(warm_ms_by_run(run, later), Basis::later_runs);
    }
    set(warm_ms_by_passes(run, *run.range, loads.back()->end), Basis::later_passes);
    if (is_tight && run.split->presumed_jit > 0)
      set(run.split->sum_of(gpu_parts) + run.split->sum_of(idle_parts), Basis::presumed);
  }
}

}  // namespace gputrace
