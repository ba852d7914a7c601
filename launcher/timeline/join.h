// Gives each piece of work the GPU activities that it caused. CUPTI's record of a call lies within
// the interposer's or around it, on the same thread, and shares a correlation id with the
// activities.
#pragma once

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// A call that submitted work.
struct Submission {
  Nanos begin = 0;
  Nanos end = 0;
  WorkIndex first_work = 0;
  /// More than one for a graph with event nodes.
  std::uint32_t work_count = 0;
};

struct Submissions {
  /// Each thread's, by trace::Thread::self, in the order of time.
  std::unordered_map<std::uint32_t, std::vector<Submission>> by_thread;
  /// For a graph's parts, how many activities each should get.
  std::unordered_map<WorkIndex, std::uint32_t> part_sizes;
};

void join_activities(trace::Process& process, const Submissions& submissions, Timeline& timeline);

}  // namespace gputrace
