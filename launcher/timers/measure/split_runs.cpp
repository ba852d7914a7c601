#include "launcher/timers/measure/split_runs.h"

#include <algorithm>
#include <map>
#include <utility>

#include "launcher/timers/measure/set_up.h"

namespace gputrace {
namespace {

using Span = Sweep::Span;

/// Host time that is not measured is the rest, which leaves its place in a sweep free.
constexpr Part presumed_jit = Part::host;

/// Gives what `span_of` makes of each item, passing over those that it gives no beginning.
template <class Item>
Sweep::Source source_of(std::span<const Item> items, auto span_of) {
  return [items, span_of]() mutable {
    Span span;
    for (; !items.empty() && span.begin == never; items = items.subspan(1))
      span = span_of(items.front());
    return span;
  };
}

Split split_of(const MeasuredRun& run, const Sweep::Totals& first, const Sweep::Totals& last) {
  Split split;
  for (std::size_t i = 0; i < last.size(); ++i) split.parts[i] = to_ms(last[i] - first[i]);
  split.presumed_jit = std::exchange(split[presumed_jit], 0);
  split[Part::jit] += split.presumed_jit;

  // The GPU may have been busy for longer than this run's own work kept it.
  constexpr std::array busy_parts{Part::migration, Part::kernels, Part::copies};
  const double busy = split.sum_of(busy_parts);
  const double own = busy > 0 ? std::min(1.0, run.truth.busy_ms.value_or(0) / busy) : 0;
  for (const Part part : busy_parts) split[part] *= own;
  split[Part::other_gpu_work] = (1 - own) * busy;

  const Interval window = window_of(run);
  split[Part::host] = std::max(0.0, to_ms(window.end - window.begin) - split.total());
  return split;
}

class Splitter {
 public:
  explicit Splitter(const Timeline& timeline) : timeline_(timeline) {
    activities_.reserve(timeline.activities.size());
    for (const Activity& activity : timeline.activities) activities_.push_back(&activity);
    sort_by_start(activities_);
    for (const Work& work : timeline.work) first_stacks_.try_emplace(work.thread, work.stack);
    for (const Overhead& overhead : timeline.overheads) {
      if (overhead.stack != nullptr) first_stacks_.try_emplace(overhead.thread, overhead.stack);
    }
  }

  void split(std::uint32_t thread, std::span<MeasuredRun* const> runs) const {
    std::vector<std::pair<Nanos, MeasuredRun*>> edges;
    for (MeasuredRun* run : runs) {
      const Interval window = window_of(*run);
      edges.insert(edges.end(), {{window.begin, run}, {window.end, run}});
    }
    std::ranges::sort(edges);

    const std::vector<Span> overheads = overheads_of(thread);
    Sweep sweep;
    sweep.add(gpu_work());
    sweep.add(calls_of(thread, false));
    sweep.add(waits_of(thread));
    sweep.add(source_of(std::span(overheads), std::identity()));
    std::unordered_map<const MeasuredRun*, Sweep::Totals> begun;
    for (const auto& [time, run] : edges) {
      const Sweep::Totals& totals = sweep.totals_before(time);
      if (!begun.try_emplace(run, totals).second)
        run->split = split_of(*run, begun.extract(run).mapped(), totals);
    }
  }

 private:
  /// A framework's threads work on behalf of the user's.
  [[nodiscard]] bool is_for(std::uint32_t thread, std::uint32_t other) const {
    if (other == thread || other == 0) return true;
    const auto first = first_stacks_.find(other);
    return first != first_stacks_.end() && !first->second->site().is_user_code();
  }

  [[nodiscard]] Sweep::Source gpu_work() const {
    return source_of(std::span(activities_), [](const Activity* activity) {
      return Span{activity->start, activity->end,
                  activity->kind == trace::ActivityKind::kernel ? Part::kernels : Part::copies};
    });
  }

  [[nodiscard]] Sweep::Source calls_of(std::uint32_t thread, bool only_launches) const {
    return source_of(std::span(timeline_.work), [this, thread, only_launches](const Work& work) {
      if ((only_launches && !work.computes) || !is_for(thread, work.thread)) return Span{};
      return Span{work.submitted, work.returned(),
                  work.computes ? Part::launch_calls : Part::copy_calls};
    });
  }

  [[nodiscard]] Sweep::Source waits_of(std::uint32_t thread) const {
    const auto life = timeline_.threads.find(thread);
    return source_of(
        life != timeline_.threads.end() ? std::span(life->second.waits) : std::span<const Wait>(),
        [](const Wait& wait) { return Span{wait.begin, wait.end, Part::waits}; });
  }

  /// With the set-up that lies between them, in the order in which they began.
  [[nodiscard]] std::vector<Span> overheads_of(std::uint32_t thread) const {
    std::vector<Span> spans;
    std::vector<const Overhead*> called;
    for (const Overhead& overhead : timeline_.overheads) {
      if (!is_for(thread, overhead.thread)) continue;
      spans.push_back({overhead.begin, overhead.end, part_of(overhead.kind)});
      if (overhead.stack != nullptr) called.push_back(&overhead);
    }
    const SetUp set_up = find_set_up(called, calls_of(thread, true));
    for (const auto [begin, end] : set_up.libraries)
      spans.push_back({begin, end, Part::library_set_up});
    for (const auto [begin, end] : set_up.presumed_jit) spans.push_back({begin, end, presumed_jit});
    std::ranges::sort(spans, {}, &Span::begin);
    return spans;
  }

  const Timeline& timeline_;
  /// In the order of their start.
  std::vector<const Activity*> activities_;
  std::unordered_map<std::uint32_t, const Stack*> first_stacks_;
};

}  // namespace

Part part_of(trace::OverheadKind overhead) {
  switch (overhead) {
    case trace::OverheadKind::context:
      return Part::context;
    case trace::OverheadKind::module:
      return Part::module_loading;
    case trace::OverheadKind::jit:
      return Part::jit;
    case trace::OverheadKind::allocation:
      return Part::allocation;
    case trace::OverheadKind::migration:
      return Part::migration;
    case trace::OverheadKind::stall:
      return Part::gputrace;
    case trace::OverheadKind::none:
      break;
  }
  return Part::host;
}

Interval window_of(const MeasuredRun& run) {
  if (run.host) return {run.start_time, run.stop_time};
  if (run.reported_ms.value_or(-1) < 0)
    return {run.start_time, std::max(run.start_time, run.reading->time)};
  const auto length = static_cast<Nanos>(run.reported_ms.value_or(0) * 1e6);
  const Nanos end = run.truth.missed.all > 0
                        ? run.start_time + length
                        : std::max({run.stop_time, run.truth.last_end, run.start_time + length});
  return {end - length, end};
}

void split_runs(const Timeline& timeline, std::vector<MeasuredRun>& runs) {
  std::map<std::uint32_t, std::vector<MeasuredRun*>> by_thread;
  for (MeasuredRun& run : runs) {
    if (run.reported_ms.value_or(-1) >= 0 && run.truth.busy_ms)
      by_thread[run.thread].push_back(&run);
  }
  if (by_thread.empty()) return;
  const Splitter splitter(timeline);
  for (const auto& [thread, own] : by_thread) splitter.split(thread, own);
}

std::optional<Split> mean_split(std::span<const MeasuredRun* const> runs) {
  const auto count = static_cast<double>(
      std::ranges::count_if(runs, [](const MeasuredRun* run) { return run->split.has_value(); }));
  if (count == 0) return std::nullopt;
  Split mean;
  for (const MeasuredRun* run : runs) {
    if (!run->split) continue;
    for (const PartName& name : all_parts) mean[name.part] += (*run->split)[name.part] / count;
    mean.presumed_jit += run->split->presumed_jit / count;
  }
  return mean;
}

}  // namespace gputrace
