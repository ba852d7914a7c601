#include "launcher/timers/measure/timer.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <string_view>
#include <tuple>

#include "launcher/support/text.h"

namespace gputrace {
namespace {

/// A run is identified by the kernels of its first few submissions.
constexpr std::uint32_t submissions_looked_at = 32;

using Kernels = std::set<std::string_view>;

Kernels kernels_of(const Run& run) {
  const Timeline& timeline = *run.timeline;
  const WorkRange range = run.range.value_or(WorkRange{});
  Kernels names;
  for (const Work& work :
       std::span(timeline.work)
           .subspan(range.first, std::min(range.size(), submissions_looked_at))) {
    for (const Activity& activity :
         timeline.activities_of(work) | std::views::take(submissions_looked_at)) {
      if (activity.kind == trace::ActivityKind::kernel)
        names.insert(timeline.activity_names.at(activity.name));
    }
  }
  return names;
}

/// Runs that have the same start and stop stacks, and a kernel in common.
struct Group {
  Kernels kernels;
  std::vector<MeasuredRun*> runs;
};

std::deque<Group> groups_of(const std::vector<MeasuredRun*>& runs) {
  std::deque<Group> groups;
  std::map<std::pair<const Stack*, const Stack*>, std::vector<Group*>> by_path;
  for (MeasuredRun* run : runs) {
    Kernels kernels = kernels_of(*run);
    std::vector<Group*>& known = by_path[{run->start_stack, run->stop_stack}];
    const auto alike = std::ranges::find_if(known, [&](const Group* group) {
      return kernels.empty() || group->kernels.empty() ||
             std::ranges::any_of(
                 kernels, [&](std::string_view name) { return group->kernels.contains(name); });
    });
    Group& group = alike != known.end() ? **alike : *known.emplace_back(&groups.emplace_back());
    group.kernels.merge(kernels);
    group.runs.push_back(run);
  }
  return groups;
}

/// The kernel in `own` that occurs in the fewest of the timers at the same lines.
std::string_view most_telling(const Kernels& own, const std::map<Kernels, std::uint32_t>& all) {
  return own.empty() ? "" : std::ranges::min(own, {}, [&](std::string_view name) {
    return std::ranges::count_if(all,
                                 [&](const auto& other) { return other.first.contains(name); });
  });
}

/// The size of the largest kernel, or else copy, among its first submissions. Empty if unknown.
std::string launch_size_of(const MeasuredRun& run) {
  const WorkRange range = run.range.value_or(WorkRange{});
  const Activity* largest = nullptr;
  const auto rank = [](const Activity& activity) {
    return std::pair(activity.kind == trace::ActivityKind::kernel, activity.size);
  };
  for (WorkIndex i = range.first; i < std::min(range.last, range.first + submissions_looked_at);
       ++i) {
    for (const Activity& activity : run.timeline->activities_of(run.timeline->work[i]) |
                                        std::views::take(submissions_looked_at)) {
      if (largest == nullptr || rank(activity) > rank(*largest)) largest = &activity;
    }
  }
  if (largest == nullptr || largest->size == 0) return {};
  if (largest->kind != trace::ActivityKind::kernel) return counted(largest->size, "byte");
  return counted(largest->size,
                 run.timeline->work[range.first].api == Api::cuda ? "block" : "work-item");
}

/// Splits the timer by `shape_of`, in the order of first runs. Empty if there is only one shape, or
/// more than `most`, which suggests inputs of arbitrary size rather than a sweep.
std::vector<Timer> by_shape(const Timer& timer, std::string (*shape_of)(const MeasuredRun&),
                            std::size_t most) {
  std::vector<Timer> parts;
  std::map<std::string, std::size_t> known;
  for (const MeasuredRun* run : timer.runs) {
    const auto [part, is_new] = known.try_emplace(shape_of(*run), parts.size());
    if (known.size() > most) return {};
    if (is_new)
      parts.push_back({timer.kind, timer.start, timer.stop, {}, {}, timer.kernel, part->first});
    parts[part->second].runs.push_back(run);
  }
  if (parts.size() < 2 || known.contains("")) parts.clear();
  return parts;
}

/// Names parts that were split by launch size after their printed rows, if each has one row of its
/// own. Warm-up runs made by another call have no row, so only their size assigns them to a part.
void name_by_rows(std::vector<Timer>& parts) {
  std::set<std::string_view> rows;
  for (const Timer& part : parts) {
    const std::string_view row = part.runs.back()->row;
    const auto agrees = [&](const MeasuredRun* run) { return run->row.empty() || run->row == row; };
    if (row.empty() || !rows.insert(row).second || !std::ranges::all_of(part.runs, agrees)) return;
  }
  for (Timer& part : parts) part.shape = part.runs.back()->row;
}

/// `alone` is whether no other timer stands at the same lines.
std::vector<Timer> split_by_shape(Timer timer, bool alone) {
  constexpr std::size_t most_rows = 256;
  constexpr std::size_t most_sizes = 32;
  std::vector<Timer> parts =
      by_shape(timer, [](const MeasuredRun& run) { return std::string(run.row); }, most_rows);
  const std::string_view row = timer.runs.front()->row;
  const bool is_one_row = parts.empty() && !row.empty() && row == timer.runs.back()->row;
  if (parts.empty()) {
    parts = by_shape(timer, launch_size_of, most_sizes);
    name_by_rows(parts);
  }
  if (!parts.empty()) return parts;
  if (is_one_row && !alone) timer.shape = row;
  return {std::move(timer)};
}

}  // namespace

std::vector<Timer> group_runs(std::vector<MeasuredRun*> runs) {
  std::ranges::stable_sort(runs, {}, &Run::start_time);
  std::vector<Timer> timers;
  std::map<std::tuple<TimerKind, std::string, std::string>, std::map<Kernels, std::uint32_t>>
      by_sites;
  for (const Group& group : groups_of(runs)) {
    const Run& first = *group.runs.front();
    const SitePair sites = where_they_part(*first.start_stack, *first.stop_stack);
    const auto [timer, is_new] =
        by_sites[{first.kind(), sites.start->key(), sites.stop->key()}].try_emplace(group.kernels,
                                                                                    timers.size());
    if (is_new) timers.push_back({first.kind(), sites.start, sites.stop});
    for (MeasuredRun* run : group.runs) run->timer = timer->second;
  }
  for (const MeasuredRun* run : runs) timers[run->timer].runs.push_back(run);
  std::vector<bool> is_alone(timers.size(), true);
  for (const auto& [sites, by_kernels] : by_sites) {
    if (by_kernels.size() < 2) continue;
    for (const auto& [kernels, timer] : by_kernels) {
      timers[timer].kernel = most_telling(kernels, by_kernels);
      is_alone[timer] = false;
    }
  }
  std::vector<Timer> shapes;
  for (std::size_t i = 0; i < timers.size(); ++i)
    std::ranges::move(split_by_shape(std::move(timers[i]), is_alone[i]),
                      std::back_inserter(shapes));
  std::ranges::stable_sort(shapes, {},
                           [](const Timer& one) { return one.runs.front()->start_time; });
  std::unordered_map<const MeasuredRun*, std::uint32_t> positions;
  for (std::uint32_t i = 0; i < shapes.size() && shapes.size() > timers.size(); ++i) {
    for (const MeasuredRun* run : shapes[i].runs) positions[run] = i;
  }
  for (MeasuredRun* run : runs) run->timer = positions.empty() ? run->timer : positions[run];
  return shapes;
}

}  // namespace gputrace
