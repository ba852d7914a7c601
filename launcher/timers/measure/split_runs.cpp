#include "launcher/timers/measure/split_runs.h"

#include <algorithm>
#include <map>
#include <utility>

#include "launcher/support/index_list.h"
#include "launcher/timers/measure/own_cost.h"
#include "launcher/timers/measure/set_up.h"

namespace gputrace {
namespace {

using Span = Sweep::Span;

/// Other host time is computed as the remainder, so a sweep can use its slot for presumed JIT time.
constexpr Part presumed_jit = Part::host;

/// A source of `span_of(item)` for each item. It skips spans that begin at `never`.
Sweep::Source source_of(const auto& items, auto span_of) {
  return [next = items.begin(), end = items.end(), span_of]() mutable {
    Span span;
    for (; next != end && span.begin == never; ++next) span = span_of(*next);
    return span;
  };
}

Split split_of(const MeasuredRun& run, const Sweep::Totals& first, const Sweep::Totals& last) {
  Split split;
  for (std::size_t i = 0; i < last.size(); ++i) split.parts[i] = to_ms(last[i] - first[i]);
  split.presumed_jit = std::exchange(split[presumed_jit], 0);
  split[Part::jit] += split.presumed_jit;

  // Busy time beyond that of this run's own work counts as other GPU work.
  constexpr std::array busy_parts{Part::migration, Part::kernels, Part::copies};
  const double busy = split.sum_of(busy_parts);
  const double own = busy > 0 ? std::min(1.0, run.truth.busy_ms.value_or(0) / busy) : 0;
  for (const Part part : busy_parts) split[part] *= own;
  split[Part::other_gpu_work] = (1 - own) * busy;

  const Interval window = window_of(run);
  split[Part::host] = std::max(0.0, to_ms(window.end - window.begin) - split.total());
  return split;
}

/// Moves the time that tracing added to the calls, and to the code between them, to Part::gputrace.
void set_own_cost_apart(Split& split, const MeasuredRun& run, OwnCost::Sum cost) {
  constexpr std::array slowed{Part::launch_calls, Part::copy_calls, Part::waits, Part::host};
  const double room = split.sum_of(slowed);
  // A timer that does not wait for its work includes all of tracing's cost on the host.
  const double own = (run.host && run.truth.missed.all > 0 ? cost.on_the_host : cost.delay) / 1e6;
  const double share = room > 0 ? std::min(1.0, own / room) : 0;
  for (const Part part : slowed) split[part] *= 1 - share;
  const double in_copies = std::clamp(own - room, 0.0, split[Part::copies]);
  split[Part::copies] -= in_copies;
  split[Part::gputrace] += share * room + in_copies;
}

/// A thread's runs, by the times at which each begins and ends.
using Edges = std::vector<std::pair<Nanos, MeasuredRun*>>;

/// Drops the items at the front that have ended by `time`.
void pass(auto& items, Nanos time, auto end_of) {
  items = {std::ranges::find_if(items, [&](Nanos end) { return end > time; }, end_of), items.end()};
}

/// The items at the front that begin by `time`.
template <class Item>
std::span<Item> until(std::span<Item> items, Nanos time, auto begin_of) {
  return {items.begin(), std::ranges::upper_bound(items, time, {}, begin_of)};
}

/// Each thread is swept only over the time of its own runs, since a program may start thousands.
class Splitter {
 public:
  explicit Splitter(const Timeline& timeline) : timeline_(timeline), work_(timeline.work) {
    const auto count = static_cast<std::uint32_t>(timeline.activities.size());
    const auto measured = static_cast<std::uint32_t>(
        std::ranges::partition_point(timeline.activities,
                                     [](const Activity& one) { return !one.is_estimated; }) -
        timeline.activities.begin());
    const auto start_of = [&](std::uint32_t i) { return timeline.activities[i].start; };
    sorted_activities_ = {IndexList::sorted(0, measured, start_of),
                          IndexList::sorted(measured, count, start_of)};
    activities_ = {sorted_activities_[0], sorted_activities_[1]};
    for (const Work& work : timeline.work) first_stacks_.try_emplace(work.thread, work.stack);
    for (const Overhead& overhead : timeline.overheads) {
      if (overhead.stack != nullptr) first_stacks_.try_emplace(overhead.thread, overhead.stack);
      sorted_overheads_.push_back(&overhead);
    }
    std::ranges::stable_sort(sorted_overheads_, {}, &Overhead::begin);
    overheads_ = sorted_overheads_;
  }

  /// Splits one thread's runs. Call it for the threads in the order in which their first runs
  /// begin.
  void split(const Edges& edges) {
    const std::uint32_t thread = edges.front().second->thread;
    for (IndexList::Part& part : activities_)
      pass(part, edges.front().first, [&](std::uint32_t i) { return timeline_.activities[i].end; });
    pass(work_, edges.front().first, &Work::returned);
    pass(overheads_, edges.front().first, &Overhead::end);
    end_ = edges.back().first;

    const std::vector<Span> overheads = overheads_of(thread);
    Sweep sweep;
    for (const IndexList::Part part : activities_) sweep.add(gpu_work(part));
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
  /// Whether `other` is `thread` itself, or a framework's thread, which works on the user's behalf.
  [[nodiscard]] bool is_for(std::uint32_t thread, std::uint32_t other) const {
    if (other == thread || other == 0) return true;
    const auto first = first_stacks_.find(other);
    return first != first_stacks_.end() && !first->second->site().is_user_code();
  }

  [[nodiscard]] Sweep::Source gpu_work(IndexList::Part activities) const {
    return source_of(activities, [this](std::uint32_t i) {
      const Activity& activity = timeline_.activities[i];
      return Span{activity.start, activity.end,
                  activity.kind == trace::ActivityKind::kernel ? Part::kernels : Part::copies};
    });
  }

  [[nodiscard]] Sweep::Source calls_of(std::uint32_t thread, bool only_launches) const {
    return source_of(until(work_, end_, &Work::submitted),
                     [this, thread, only_launches](const Work& work) {
                       if ((only_launches && !work.computes) || !is_for(thread, work.thread))
                         return Span{};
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

  /// The thread's overheads and the set-up between them, sorted by start time.
  [[nodiscard]] std::vector<Span> overheads_of(std::uint32_t thread) const {
    std::vector<Span> spans;
    std::vector<const Overhead*> called;
    for (const Overhead* overhead : until(overheads_, end_, &Overhead::begin)) {
      if (!is_for(thread, overhead->thread)) continue;
      spans.push_back({overhead->begin, overhead->end, part_of(overhead->kind)});
      if (overhead->stack != nullptr) called.push_back(overhead);
    }
    const SetUp set_up = find_set_up(called, calls_of(thread, true));
    for (const auto [begin, end] : set_up.libraries)
      spans.push_back({begin, end, Part::library_set_up});
    for (const auto [begin, end] : set_up.presumed_jit) spans.push_back({begin, end, presumed_jit});
    std::ranges::sort(spans, {}, &Span::begin);
    return spans;
  }

  const Timeline& timeline_;
  /// The measured ones and the estimates. Kept apart, both are mostly in order already.
  std::array<IndexList, 2> sorted_activities_;
  std::vector<const Overhead*> sorted_overheads_;
  /// The items not yet passed by the sweep, sorted by start time.
  std::array<IndexList::Part, 2> activities_;
  std::span<const Overhead* const> overheads_;
  std::span<const Work> work_;
  /// The end of the current thread's last run.
  Nanos end_ = 0;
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
    case trace::OverheadKind::graph:
      return Part::graph_capture;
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
  std::map<std::uint32_t, Edges> by_thread;
  for (MeasuredRun& run : runs) {
    if (run.reported_ms.value_or(-1) < 0 || !run.truth.busy_ms) continue;
    const Interval window = window_of(run);
    Edges& edges = by_thread[run.thread];
    edges.insert(edges.end(), {{window.begin, &run}, {window.end, &run}});
  }
  if (by_thread.empty()) return;
  std::multimap<Nanos, const Edges*> by_first_edge;
  for (auto& [thread, edges] : by_thread) {
    std::ranges::sort(edges);
    by_first_edge.emplace(edges.front().first, &edges);
  }
  Splitter splitter(timeline);
  for (const auto& [time, edges] : by_first_edge) splitter.split(*edges);
  const OwnCost own_cost(timeline);
  for (MeasuredRun& run : runs) {
    if (run.split && run.range) set_own_cost_apart(*run.split, run, own_cost.within(*run.range));
  }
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
