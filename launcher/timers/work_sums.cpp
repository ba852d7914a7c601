#include "launcher/timers/work_sums.h"

#include <algorithm>

namespace gputrace {

void Coverage::add(const Coverage& other) {
  busy += other.busy;
  first_start = std::min(first_start, other.first_start);
  last_end = std::max(last_end, other.last_end);
}

WorkSums::WorkSums(const Timeline& timeline)
    : timeline_(timeline), block_completed_at_(timeline.work.size() / block_size + 1) {
  for (std::size_t i = 0; i < timeline.work.size(); ++i) {
    const Work& work = timeline.work[i];
    computing_before_.push_back(computing_before_.back() + (work.computes ? 1 : 0));
    untimed_before_.push_back(untimed_before_.back() + (work.has_gpu_times ? 0 : 1));
    by_stack_[work.stack].push_back(static_cast<WorkIndex>(i));
    Nanos& latest = block_completed_at_[i / block_size];
    latest = std::max(latest, work.completed_at);
  }
  find_cuts();
}

void WorkSums::find_cuts() {
  const auto count = static_cast<WorkIndex>(timeline_.work.size());
  std::vector<Nanos> first_start_from(count + 1, never);
  for (WorkIndex i = count; i-- > 0;) {
    const auto activities = timeline_.activities_of(timeline_.work[i]);
    first_start_from[i] =
        std::min(first_start_from[i + 1], activities.empty() ? never : activities.front().start);
  }
  Nanos last_end = 0;
  cuts_.push_back({0, 0, last_end, first_start_from[0]});
  for (WorkIndex i = 0; i < count; ++i) {
    if (const Cut previous = cuts_.back();
        i - previous.position >= block_size && last_end <= first_start_from[i]) {
      cuts_.push_back({i, previous.busy_before + cover_directly({previous.position, i}).busy,
                       last_end, first_start_from[i]});
    }
    for (const Activity& activity : timeline_.activities_of(timeline_.work[i])) {
      last_end = std::max(last_end, activity.end);
    }
  }
}

WorkCount WorkSums::count(WorkRange range) const {
  return {range.size(), computing_before_[range.last] - computing_before_[range.first]};
}

std::uint32_t WorkSums::repeats(WorkRange range, WorkIndex example) const {
  const std::vector<WorkIndex>& same = by_stack_.at(timeline_.work[example].stack);
  return static_cast<std::uint32_t>(std::ranges::lower_bound(same, range.last) -
                                    std::ranges::lower_bound(same, range.first));
}

std::optional<Coverage> WorkSums::cover(WorkRange range,
                                        std::span<const WorkIndex> excluded) const {
  const auto untimed_excluded = std::ranges::count_if(
      excluded, [&](WorkIndex index) { return !timeline_.work[index].has_gpu_times; });
  if (untimed_before_[range.last] - untimed_before_[range.first] > untimed_excluded) {
    return std::nullopt;
  }
  const WorkIndex plain_until = excluded.empty() ? range.last : excluded.front();
  const auto first = std::ranges::lower_bound(cuts_, range.first, {}, &Cut::position);
  const auto last = std::prev(std::ranges::upper_bound(cuts_, plain_until, {}, &Cut::position));
  if (first >= last) return cover_directly(range, excluded);

  Coverage coverage = cover_directly({range.first, first->position});
  if (const Nanos busy = last->busy_before - first->busy_before; busy > 0) {
    coverage.add({busy, first->first_start_after, last->last_end_before});
  }
  coverage.add(cover_directly({last->position, range.last}, excluded));
  return coverage;
}

Coverage WorkSums::cover_directly(WorkRange range, std::span<const WorkIndex> excluded) const {
  std::vector<std::pair<Nanos, Nanos>> intervals;
  for (WorkIndex i = range.first; i < range.last; ++i) {
    if (std::ranges::binary_search(excluded, i)) continue;
    for (const Activity& activity : timeline_.activities_of(timeline_.work[i])) {
      intervals.emplace_back(activity.start, activity.end);
    }
  }
  std::ranges::sort(intervals);
  Coverage coverage;
  for (const auto& [start, end] : intervals) {
    coverage.add({std::max<Nanos>(0, end - std::max(start, coverage.last_end)), start, end});
  }
  return coverage;
}

std::vector<WorkIndex> WorkSums::outstanding(WorkRange range, Nanos time) const {
  std::vector<WorkIndex> found;
  for (WorkIndex i = range.first; i < range.last; ++i) {
    if (block_completed_at_[i / block_size] <= time) {
      i += block_size - 1 - i % block_size;
    } else if (timeline_.work[i].completed_at > time) {
      found.push_back(i);
    }
  }
  return found;
}

}  // namespace gputrace
