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

namespace gputrace {
namespace {

/// A run is known by the kernels of its first few submissions.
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

/// Runs that came by one path of calls and have a kernel in common.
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

/// The kernel that the fewest of the timers at its lines have.
std::string_view most_telling(const Kernels& own, const std::map<Kernels, std::uint32_t>& all) {
  return own.empty() ? "" : std::ranges::min(own, {}, [&](std::string_view name) {
    return std::ranges::count_if(all,
                                 [&](const auto& other) { return other.first.contains(name); });
  });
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
  for (const auto& [sites, by_kernels] : by_sites) {
    if (by_kernels.size() < 2) continue;
    for (const auto& [kernels, timer] : by_kernels)
      timers[timer].kernel = most_telling(kernels, by_kernels);
  }
  return timers;
}

}  // namespace gputrace
