// Gives each piece of work the GPU activities that it caused. CUPTI's record of a call lies within
// the interposer's or around it, on the same thread, and shares a correlation id with the
// activities.
#pragma once

#include "launcher/support/index_list.h"
#include "launcher/timeline/timeline.h"

namespace gputrace {

/// The calls that submitted work. Each is known by its first piece of work.
struct Submissions {
  /// Each thread's, by trace::Thread::self, in the order of time.
  std::unordered_map<std::uint32_t, IndexList> by_thread;
  /// For a graph that event nodes cut into several pieces, how many activities each should get.
  std::map<WorkIndex, std::vector<std::uint32_t>> part_sizes;
  /// Those with trace::flag::resumed, in the order of time.
  std::vector<WorkIndex> resumed;
};

void join_activities(const trace::Process& process, const Submissions& submissions,
                     Timeline& timeline);

}  // namespace gputrace
