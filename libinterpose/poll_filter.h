// Keeps a loop that polls for completion from filling the trace.
#pragma once

#include <array>
#include <cstdint>

#include "libinterpose/stack/key_table.h"
#include "trace/records.h"

namespace gputrace::interpose {

class PollFilter {
 public:
  /// Whether this thread has had the same answer to the same question in this `epoch`. The first
  /// two are let through, which is enough to show a retry loop.
  bool is_repeat(const trace::Call& call, std::uint64_t epoch) {
    const std::uint64_t question = mix(mix(mix(0, call.stack), call.queue), call.object);
    const std::uint64_t key = mix(mix(question, epoch), static_cast<std::uint64_t>(call.status));
    auto& bucket = buckets_[(question >> 32U) % buckets_.size()];
    for (Seen& seen : bucket) {
      if (seen.key != key) continue;
      const bool was_twice = seen.twice;
      seen.twice = true;
      return was_twice;
    }
    bucket[replaced_++ % bucket.size()] = {key, false};
    return false;
  }

 private:
  struct Seen {
    std::uint64_t key;
    bool twice;
  };
  std::array<std::array<Seen, 8>, 64> buckets_{};
  std::size_t replaced_ = 0;
};

}  // namespace gputrace::interpose
