#include "launcher/timeline/join.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

namespace gputrace {
namespace {

/// Records mostly come in order already.
template <class Item, class Key>
void sort_by(std::vector<Item>& items, const Key& key) {
  if (!std::ranges::is_sorted(items, {}, key)) std::ranges::sort(items, {}, key);
}

/// The first item whose key is not less. Look-ups mostly come in order, so the item after the last
/// one found is tried first.
template <class Item, class Key>
auto find_from(const std::vector<Item>& items, Key key, auto key_of, std::size_t& hint) {
  const auto is_before = [&](std::size_t i) { return std::invoke(key_of, items[i]) < key; };
  ++hint;
  if (hint >= items.size() || is_before(hint) || !is_before(hint - 1)) {
    hint =
        static_cast<std::size_t>(std::ranges::lower_bound(items, key, {}, key_of) - items.begin());
  }
  return items.begin() + static_cast<std::ptrdiff_t>(hint);
}

const Submission* submission_around(const Submissions& submissions, const trace::ApiCall& call,
                                    std::size_t& hint) {
  const auto thread = submissions.by_thread.find(call.thread);
  if (thread == submissions.by_thread.end()) return nullptr;
  const std::vector<Submission>& all = thread->second;
  const auto next = find_from(all, call.middle, &Submission::end, hint);
  const auto is_within_reach = [&](const Submission& submission) {
    return std::abs(std::midpoint(submission.begin, submission.end) - call.middle) <= call.reach;
  };
  if (next != all.end() && (next->begin <= call.middle || is_within_reach(*next))) return &*next;
  return next != all.begin() && is_within_reach(next[-1]) ? &next[-1] : nullptr;
}

/// Ids start again when CUPTI is restarted, so of several calls the last before the work is taken.
const trace::ApiCall* call_of(const std::vector<trace::ApiCall>& calls,
                              const trace::GpuActivity& activity, std::size_t& hint) {
  const trace::ApiCall* found = nullptr;
  for (auto call = find_from(calls, activity.correlation, &trace::ApiCall::correlation, hint);
       call != calls.end() && call->correlation == activity.correlation; ++call) {
    if (found == nullptr || call->middle <= activity.end) found = &*call;
  }
  return found;
}

struct Joined {
  const Submission* submission;
  const trace::GpuActivity* activity;
};

Activity converted(const trace::GpuActivity& activity) {
  return {activity.start, activity.end, activity.name, activity.kind};
}

/// Deals one call's activities, which are in the order of their start, to its pieces of work.
void deal(std::span<const Joined> joined, const Submissions& submissions, Timeline& timeline) {
  const Submission& submission = *joined.front().submission;
  const auto size_of = [&](std::uint32_t part) -> std::size_t {
    if (submission.work_count == 1) return joined.size();
    return submissions.part_sizes.at(submission.first_work + part);
  };
  std::size_t expected = 0;
  for (std::uint32_t part = 0; part < submission.work_count; ++part) expected += size_of(part);
  const bool is_whole = expected == joined.size() && joined.front().activity->start != 0;

  std::size_t next = 0;
  for (std::uint32_t part = 0; part < submission.work_count; ++part) {
    Work& work = timeline.work[submission.first_work + part];
    const std::size_t end = is_whole ? next + size_of(part) : joined.size();
    work.has_gpu_times = is_whole;
    work.first_activity = static_cast<std::uint32_t>(timeline.activities.size());
    for (; next < end; ++next) {
      if (joined[next].activity->start == 0) continue;
      timeline.activities.push_back(converted(*joined[next].activity));
      ++work.activity_count;
    }
  }
}

}  // namespace

void join_activities(trace::Process& process, const Submissions& submissions, Timeline& timeline) {
  for (trace::ApiCall& call : process.api_calls) {
    const auto self = process.thread_selves.find(call.thread);
    if (self != process.thread_selves.end()) call.thread = self->second;
  }
  std::size_t submission_hint = 0;
  std::size_t call_hint = 0;
  // A copy between host buffers, or of no bytes, has no activity. CUPTI having seen the call tells
  // that from a lost record.
  for (const trace::ApiCall& call : process.api_calls) {
    const Submission* const submission = submission_around(submissions, call, submission_hint);
    if (submission == nullptr) continue;
    Work& work = timeline.work[submission->first_work];
    work.has_gpu_times = !work.computes;
  }

  sort_by(process.api_calls,
          [](const trace::ApiCall& call) { return std::pair(call.correlation, call.middle); });
  std::vector<Joined> joined;
  std::vector<Activity> unjoined;
  joined.reserve(process.activities.size());
  for (const trace::GpuActivity& activity : process.activities) {
    if (!timeline.activity_names.contains(activity.name)) {
      timeline.activity_names[activity.name] = demangle(process.text(activity.name));
    }
    const trace::ApiCall* const call = call_of(process.api_calls, activity, call_hint);
    if (const auto* submission =
            call != nullptr ? submission_around(submissions, *call, submission_hint) : nullptr) {
      joined.push_back({submission, &activity});
    } else if (activity.start != 0) {
      unjoined.push_back(converted(activity));
      if (activity.kind == trace::ActivityKind::kernel) ++timeline.unjoined_kernels;
    }
  }

  process.api_calls = std::vector<trace::ApiCall>();
  sort_by(joined, [](const Joined& entry) {
    return std::pair(entry.submission->first_work, entry.activity->start);
  });
  timeline.activities.reserve(process.activities.size());
  for (auto first = joined.begin(); first != joined.end();) {
    const auto last = std::find_if(first, joined.end(), [&](const Joined& entry) {
      return entry.submission != first->submission;
    });
    deal({first, last}, submissions, timeline);
    first = last;
  }
  timeline.activities.insert(timeline.activities.end(), unjoined.begin(), unjoined.end());
}

}  // namespace gputrace
