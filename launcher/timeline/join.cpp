#include "launcher/timeline/join.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace gputrace {
namespace {

constexpr WorkIndex no_work = std::numeric_limits<WorkIndex>::max();
/// CUPTI's times are within this of the host's.
constexpr Nanos clock_error = 100'000;

/// The first item whose key is not less. Look-ups mostly come in order, so the item after the last
/// one found is tried first.
auto find_from(const auto& items, auto key, auto key_of, std::ptrdiff_t& hint) {
  const auto is_before = [&](std::ptrdiff_t i) {
    return std::invoke(key_of, items.begin()[i]) < key;
  };
  ++hint;
  if (hint >= std::ranges::ssize(items) || is_before(hint) || !is_before(hint - 1))
    hint = std::ranges::lower_bound(items, key, {}, key_of) - items.begin();
  return items.begin() + hint;
}

/// The activities are read twice, to count each submission's and then to put them in their places,
/// so that they are never in memory twice.
class Joiner {
 public:
  Joiner(const trace::Process& process, const Submissions& submissions, Timeline& timeline)
      : process_(process), submissions_(submissions), timeline_(timeline) {}

  void join() {
    link_calls();
    link_resumed_calls();
    count_activities();
    place_activities();
    for (const auto& [first, sizes] : submissions_.part_sizes)
      deal(std::span(timeline_.work).subspan(first, sizes.size()), sizes);
  }

 private:
  /// Links a CUPTI call record, by its correlation id, to the work that the call submitted.
  struct Link {
    std::uint32_t correlation;
    WorkIndex work;
    /// None of its work ends before this.
    Nanos time;
  };

  WorkIndex submission_around(const trace::ApiCall& call) {
    const auto self = process_.thread_selves.find(call.thread);
    const auto thread = submissions_.by_thread.find(
        self != process_.thread_selves.end() ? self->second : call.thread);
    if (thread == submissions_.by_thread.end()) return no_work;
    const IndexList& all = thread->second;
    const std::vector<Work>& work = timeline_.work;
    const auto next = find_from(
        all, call.middle, [&](WorkIndex i) { return work[i].returned(); }, submission_hint_);
    const auto is_within_reach = [&](WorkIndex i) {
      return std::abs(std::midpoint(work[i].submitted, work[i].returned()) - call.middle) <=
             call.reach;
    };
    if (next != all.end() && (work[*next].submitted <= call.middle || is_within_reach(*next)))
      return *next;
    return next != all.begin() && is_within_reach(next[-1]) ? next[-1] : no_work;
  }

  void link_calls() {
    links_.reserve(process_.api_calls.record_count);
    process_.api_calls.for_each([&](const trace::ApiCall& call) {
      const WorkIndex index = submission_around(call);
      const Nanos begin = index != no_work ? timeline_.work[index].submitted : call.middle;
      links_.push_back({call.correlation, index, begin});
      // A copy between host buffers, or of no bytes, has no activity. If CUPTI recorded the call,
      // the missing activity is taken to be such a copy and not a lost record.
      if (index != no_work) timeline_.work[index].has_gpu_times = !timeline_.work[index].computes;
    });
    sort_links();
  }

  void sort_links() {
    const auto key = [](const Link& link) { return std::pair(link.correlation, link.time); };
    if (!std::ranges::is_sorted(links_, {}, key)) std::ranges::sort(links_, {}, key);
  }

  /// The submissions at which CUPTI had resumed by `time`.
  [[nodiscard]] std::span<const WorkIndex> resumed_by(Nanos time) const {
    const auto submitted = [this](WorkIndex i) { return timeline_.work[i].submitted; };
    return {submissions_.resumed.begin(),
            std::ranges::upper_bound(submissions_.resumed, time, {}, submitted)};
  }

  /// CUPTI may have no record of the first call after it resumes. That call gets the first later
  /// activity that matches no call.
  void link_resumed_calls() {
    std::set<WorkIndex> unlinked(submissions_.resumed.begin(), submissions_.resumed.end());
    for (const Link& link : links_) unlinked.erase(link.work);
    if (unlinked.empty()) return;
    std::multimap<Nanos, std::uint32_t> orphans;
    process_.activities.for_each([&](const trace::GpuActivity& activity) {
      if (!resumed_by(activity.end).empty() && submission_of(activity) == nullptr)
        orphans.emplace(activity.end, activity.correlation);
    });
    for (const WorkIndex index : unlinked) {
      const Work& work = timeline_.work[index];
      const auto first = orphans.lower_bound(work.submitted);
      if (first == orphans.end() || first->first - clock_error > timeline_.completed_at(work))
        continue;
      links_.push_back({first->second, index, work.submitted});
      orphans.erase(first);
    }
    sort_links();
  }

  /// Correlation ids restart with CUPTI, so if several calls have this id, the last one before the
  /// activity is taken.
  Work* submission_of(const trace::GpuActivity& activity) {
    const Link* found = nullptr;
    for (auto link = find_from(links_, activity.correlation, &Link::correlation, link_hint_);
         link != links_.end() && link->correlation == activity.correlation; ++link) {
      if (found == nullptr || link->time - clock_error <= activity.end) found = &*link;
    }
    if (found == nullptr || found->work == no_work) return nullptr;
    Work& work = timeline_.work[found->work];
    const std::span<const WorkIndex> resumed = resumed_by(activity.end);
    const bool is_stale = !resumed.empty() && found->work < resumed.back() &&
                          timeline_.completed_at(work) < activity.start - clock_error;
    return is_stale ? nullptr : &work;
  }

  /// Leaves `first_activity` just past the room for each submission's activities.
  void count_activities() {
    process_.activities.for_each([&](const trace::GpuActivity& activity) {
      Work* const work = submission_of(activity);
      if (work == nullptr || activity.start == 0) return;
      ++work->activity_count;
      work->has_gpu_times = true;
    });
    auto end = static_cast<std::uint32_t>(timeline_.activities.size());
    std::size_t estimates = 0;
    for (Work& work : timeline_.work) {
      if (work.api == Api::cuda) work.first_activity = end += work.activity_count;
      if (work.is_unsampled) ++estimates;
    }
    timeline_.activities.reserve(timeline_.activities.size() + process_.activities.record_count +
                                 estimates);
    timeline_.activities.resize(end);
  }

  void place_activities() {
    process_.activities.for_each([&](const trace::GpuActivity& activity) {
      const Activity converted = activity_of(activity, activity.start, activity.end);
      if (const auto [name, is_new] = timeline_.activity_names.try_emplace(converted.name); is_new)
        name->second = demangle(process_.text(activity.name));
      Work* const work = submission_of(activity);
      if (activity.start == 0) {
        if (work != nullptr) work->has_gpu_times = false;
      } else if (work != nullptr) {
        timeline_.activities.at(--work->first_activity) = converted;
      } else {
        timeline_.activities.push_back(converted);
        if (activity.kind == trace::ActivityKind::kernel) ++timeline_.unjoined_kernels;
        if (activity.kind == trace::ActivityKind::copy) ++timeline_.unjoined_copies;
      }
    });
    for (const Work& work : timeline_.work) {
      if (work.activity_count < 2) continue;
      std::ranges::sort(
          std::span(timeline_.activities).subspan(work.first_activity, work.activity_count), {},
          &Activity::start);
    }
  }

  /// The first part holds all of a graph's activities. This distributes them among the parts,
  /// unless some are missing.
  static void deal(std::span<Work> parts, std::span<const std::uint32_t> sizes) {
    const Work whole = parts.front();
    parts.front().has_gpu_times = false;
    if (!whole.has_gpu_times || whole.activity_count != std::reduce(sizes.begin(), sizes.end()))
      return;
    std::uint32_t next = whole.first_activity;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i].has_gpu_times = true;
      parts[i].first_activity = std::exchange(next, next + sizes[i]);
      parts[i].activity_count = sizes[i] & Work::most_activities;
    }
  }

  const trace::Process& process_;
  const Submissions& submissions_;
  Timeline& timeline_;
  std::vector<Link> links_;
  std::ptrdiff_t submission_hint_ = 0;
  std::ptrdiff_t link_hint_ = 0;
};

}  // namespace

void join_activities(const trace::Process& process, const Submissions& submissions,
                     Timeline& timeline) {
  Joiner(process, submissions, timeline).join();
}

}  // namespace gputrace
