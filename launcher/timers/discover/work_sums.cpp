#include "launcher/timers/discover/work_sums.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gputrace {

void Coverage::add(const Coverage& other) {
  busy += other.busy;
  first_start = std::min(first_start, other.first_start);
  last_end = std::max(last_end, other.last_end);
}

void WorkSums::Tally::add(bool counts) {
  Block& last = blocks_.back();
  if (counts) last.bits |= std::uint64_t{1} << (size_ % width);
  if (++size_ % width == 0)
    blocks_.push_back(
        {.before = last.before + static_cast<std::uint32_t>(std::popcount(last.bits))});
}

std::uint32_t WorkSums::Tally::before(WorkIndex position) const {
  const Block& block = blocks_[position / width];
  const std::uint64_t earlier = (std::uint64_t{1} << (position % width)) - 1;
  return block.before + static_cast<std::uint32_t>(std::popcount(block.bits & earlier));
}

WorkSums::WorkSums(const Timeline& timeline)
    : timeline_(timeline), block_completed_at_(timeline.work.size() / block_size + 1) {
  Nanos last_end = 0;
  for (WorkIndex i = 0; i < timeline.work.size(); ++i) {
    const Work& work = timeline.work[i];
    computing_.add(work.computes);
    untimed_.add(!work.has_gpu_times);
    unsampled_.add(work.is_unsampled);
    by_origin_[{work.stack, work.thread}].push_back(i);

    Nanos& latest = block_completed_at_[i / block_size];
    latest = std::max(latest, timeline.completed_at(work));

    // A cut stands until later work turns out to have started before it.
    if (i - cuts_.back().position >= block_size) cuts_.push_back({i, last_end});
    for (const Activity& activity : timeline.activities_of(work)) {
      while (cuts_.size() > 1 && activity.start < cuts_.back().last_end_before) cuts_.pop_back();
      last_end = std::max(last_end, activity.end);
    }
  }
  cover_cuts();
}

void WorkSums::cover_cuts() {
  for (auto cut = cuts_.begin(); cut + 1 != cuts_.end(); ++cut) {
    const Coverage coverage = cover_directly({cut->position, cut[1].position});
    cut->first_start_after = coverage.first_start;
    cut[1].busy_before = cut->busy_before + coverage.busy;
  }
  for (auto cut = cuts_.end() - 1; cut != cuts_.begin(); --cut)
    cut[-1].first_start_after = std::min(cut[-1].first_start_after, cut->first_start_after);
}

WorkCount WorkSums::count(WorkRange range) const {
  return {range.size(), computing_.within(range)};
}

IndexList::Part WorkSums::repeats_of(WorkRange range, WorkIndex example) const {
  const Work& work = timeline_.work[example];
  const IndexList& all = by_origin_.at({work.stack, work.thread});
  return {std::ranges::lower_bound(all, range.first), std::ranges::lower_bound(all, range.last)};
}

std::uint32_t WorkSums::repeats(WorkRange range, WorkIndex example) const {
  return static_cast<std::uint32_t>(repeats_of(range, example).size());
}

std::optional<Coverage> WorkSums::cover(WorkRange range,
                                        std::span<const WorkIndex> excluded) const {
  const auto untimed_excluded = std::ranges::count_if(
      excluded, [&](WorkIndex index) { return !timeline_.work[index].has_gpu_times; });
  if (std::cmp_greater(untimed_.within(range), untimed_excluded)) {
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
  std::vector<const Activity*> activities;
  activities.reserve(range.size() - excluded.size());
  for (WorkIndex i = range.first; i < range.last; ++i) {
    if (std::ranges::binary_search(excluded, i)) continue;
    for (const Activity& activity : timeline_.activities_of(timeline_.work[i]))
      activities.push_back(&activity);
  }
  if (!std::ranges::is_sorted(activities, {}, &Activity::start))
    std::ranges::sort(activities, {}, &Activity::start);
  Coverage coverage;
  for (const Activity* activity : activities) {
    const Nanos start = activity->start;
    const Nanos end = activity->end;
    coverage.add({std::max<Nanos>(0, end - std::max(start, coverage.last_end)), start, end});
  }
  return coverage;
}

std::vector<WorkIndex> WorkSums::outstanding(WorkRange range, Nanos time) const {
  std::vector<WorkIndex> found;
  for (WorkIndex i = range.first; i < range.last; ++i) {
    if (block_completed_at_[i / block_size] <= time) {
      i += block_size - 1 - i % block_size;
    } else if (timeline_.completed_at(timeline_.work[i]) > time) {
      found.push_back(i);
    }
  }
  return found;
}

}  // namespace gputrace
