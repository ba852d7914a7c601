#include "launcher/timeline/estimates.h"

#include <boost/container_hash/hash.hpp>
#include <map>
#include <optional>
#include <ranges>

namespace gputrace {
namespace {

/// Running means over the latest measurements of one stack and shape.
class RunningEstimate {
 public:
  void learn(const Work& work, std::span<const Activity> activities) {
    constexpr int memory = 512;
    // Work that starts later than this has queued behind other work.
    constexpr Nanos longest_delay = 30'000;
    if (activities.empty()) return;
    example_ = activities.front();
    // The first is often cold, so the second replaces it.
    const double weight = 1.0 / std::clamp(count_, 1, memory);
    count_ = std::min(count_ + 1, memory);
    const Nanos delay = std::clamp<Nanos>(example_.start - work.submitted, 0, longest_delay);
    length_ += weight * (static_cast<double>(example_.end - example_.start) - length_);
    delay_ += weight * (static_cast<double>(delay) - delay_);
  }

  /// False for a transfer that gives the GPU nothing to do.
  [[nodiscard]] bool has_activity() const { return count_ > 0; }

  [[nodiscard]] Activity estimate(const Work& work, Nanos queue_free) const {
    Activity activity = example_;
    activity.start = std::max(work.submitted + static_cast<Nanos>(delay_), queue_free);
    activity.end = activity.start + static_cast<Nanos>(length_);
    activity.is_estimated = true;
    return activity;
  }

 private:
  Activity example_{};
  double length_ = 0;
  double delay_ = 0;
  int count_ = 0;
};

using EstimateKey = std::pair<const Stack*, std::uint16_t>;
using Estimates = std::unordered_map<EstimateKey, RunningEstimate, boost::hash<EstimateKey>>;

const RunningEstimate* estimate_of(const EstimateKey& key, const Estimates& estimates) {
  const auto found = estimates.find(key);
  return found != estimates.end() ? &found->second : nullptr;
}

/// Moves estimates earlier where the order shows that the work had ended.
void fit_before_waits(Timeline& timeline) {
  std::unordered_map<QueueId, Nanos> next_starts;
  for (const Work& work : timeline.work | std::views::reverse) {
    if (work.activity_count == 0) continue;
    Activity& activity = timeline.activities[work.first_activity];
    Nanos& next_start = next_starts.try_emplace(work.point.queue, never).first->second;
    const Nanos limit = std::max(work.submitted, std::min(next_start, timeline.completed_at(work)));
    if (activity.is_estimated && activity.end > limit) {
      activity.start = std::max(work.submitted, activity.start - (activity.end - limit));
      activity.end = limit;
    }
    next_start = activity.start;
  }
}

/// A kernel can take longer with the same launch, as its data changes. Where the host was still
/// waiting long after the estimates had ended, the last of them is made to last until then.
void stretch_to_waits(Timeline& timeline) {
  // A wait returns up to this long after the work has ended.
  constexpr Nanos longest_wake_up = 200'000;
  struct Awaited {
    Nanos begin = 0;
    Nanos work_end = 0;
    std::optional<WorkIndex> first;
    WorkIndex last = 0;
  };
  std::map<Nanos, Awaited> long_waits;
  for (const auto& [id, thread] : timeline.threads) {
    for (const Wait& wait : thread.waits) {
      if (wait.end - wait.begin > longest_wake_up) long_waits[wait.end].begin = wait.begin;
    }
  }
  for (WorkIndex i = 0; i < timeline.work.size(); ++i) {
    const Work& work = timeline.work[i];
    const auto wait = long_waits.find(timeline.completed_at(work));
    if (wait == long_waits.end()) continue;
    Awaited& awaited = wait->second;
    awaited.work_end = std::max(awaited.work_end, timeline.end_of(work).value_or(never));
    if (!work.is_unsampled || work.activity_count == 0) continue;
    awaited.first = awaited.first.value_or(i);
    awaited.last = i;
  }
  for (const auto& [end, awaited] : long_waits) {
    const Nanos explained_until = std::max(awaited.begin, awaited.work_end);
    if (!awaited.first || explained_until >= end - longest_wake_up) continue;
    timeline.overruns.push_back({end, end - explained_until, *awaited.first});
    timeline.activities[timeline.work[awaited.last].first_activity].end = end;
  }
}

}  // namespace

void estimate_unsampled_work(std::span<const std::uint16_t> shapes, Timeline& timeline) {
  bool is_any_left_out = false;
  // Work submitted just as CUPTI was switched on or off may have been measured after all.
  for (Work& work : timeline.work) {
    // Only what changes is written, since a spilled page that is written to goes to disk again.
    if (work.is_unsampled && work.activity_count > 0) work.is_unsampled = false;
    if (work.is_unsampled && work.has_gpu_times) work.has_gpu_times = false;
    is_any_left_out = is_any_left_out || work.is_unsampled;
  }
  if (!is_any_left_out) return;

  const auto learn = [&](std::size_t i, Estimates& into) {
    const Work& work = timeline.work[i];
    if (shapes[i] != 0 && work.has_gpu_times && !work.is_unsampled && work.activity_count <= 1)
      into[{work.stack, shapes[i]}].learn(work, timeline.activities_of(work));
  };
  // Work that comes before the first measurement of its kind is estimated from later ones.
  Estimates at_the_end;
  for (std::size_t i = 0; i < shapes.size(); ++i) learn(i, at_the_end);

  Estimates so_far;
  std::unordered_map<QueueId, Nanos> free_at;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    learn(i, so_far);
    Work& work = timeline.work[i];
    Nanos& queue_free = free_at[work.point.queue];
    if (work.is_unsampled) {
      const EstimateKey key(work.stack, shapes[i]);
      const RunningEstimate* like = estimate_of(key, so_far);
      if (like == nullptr) like = estimate_of(key, at_the_end);
      work.has_gpu_times = like != nullptr;
      if (like != nullptr && like->has_activity()) {
        work.first_activity = static_cast<std::uint32_t>(timeline.activities.size());
        work.activity_count = 1;
        timeline.activities.push_back(like->estimate(work, queue_free));
      }
    }
    queue_free = std::max(queue_free, timeline.end_of(work).value_or(0));
  }
  fit_before_waits(timeline);
  stretch_to_waits(timeline);
}

}  // namespace gputrace
