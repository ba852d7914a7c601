// A program that starts a thread for each request runs one timer on many threads. Threads that do
// the same thing one after another share a lane, so that their runs count as one timer's.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

#include "launcher/timeline/timeline.h"

namespace gputrace {

class ThreadLanes {
 public:
  /// `stack` is where the thread was first seen. The thread lives from `begin` to `end`.
  std::uint32_t lane_of(std::uint32_t thread, const Stack* stack, Nanos begin, Nanos end) {
    const auto [lane, is_new] = lanes_.try_emplace(thread, thread);
    if (!is_new) return lane->second;
    std::multimap<Nanos, std::uint32_t>& ends = ends_[stack];
    if (!ends.empty() && ends.begin()->first < begin)
      lane->second = ends.extract(ends.begin()).mapped();
    ends.emplace(end, lane->second);
    return lane->second;
  }

 private:
  std::unordered_map<std::uint32_t, std::uint32_t> lanes_;
  /// When each lane becomes free.
  std::unordered_map<const Stack*, std::multimap<Nanos, std::uint32_t>> ends_;
};

}  // namespace gputrace
