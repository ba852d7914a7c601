// Linux reuses the id of a thread that has ended, often after only 32,768 threads. The timeline
// gives each thread a unique id.
#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

class ThreadIds {
 public:
  ThreadIds() = default;
  explicit ThreadIds(std::span<const ThreadStart> starts) {
    for (const ThreadStart& start : starts) reuses_[start.thread].push_back(start.time);
    for (auto& [tid, times] : reuses_) {
      std::ranges::sort(times);
      times.erase(times.begin());
    }
    std::erase_if(reuses_, [](const auto& entry) { return entry.second.empty(); });
  }

  [[nodiscard]] bool any_is_reused() const { return !reuses_.empty(); }

  /// The unique id of the thread that had `tid` at that time. The first such thread keeps `tid`.
  [[nodiscard]] std::uint32_t at(std::uint32_t tid, Nanos time) const {
    const auto own = reuses_.find(tid);
    if (own == reuses_.end()) return tid;
    const auto earlier = std::ranges::upper_bound(own->second, time) - own->second.begin();
    return tid + static_cast<std::uint32_t>(earlier) * most_tids;
  }
  static std::uint32_t tid_of(std::uint32_t id) { return id % most_tids; }

 private:
  static constexpr std::uint32_t most_tids = 1U << 22U;

  /// When each later thread with that tid was started.
  std::unordered_map<std::uint32_t, std::vector<Nanos>> reuses_;
};

}  // namespace gputrace
