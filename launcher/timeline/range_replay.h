// Pairs the calls that open and close NVTX ranges.
#pragma once

#include <unordered_map>
#include <vector>

#include "launcher/timeline/builder.h"

namespace gputrace {

class RangeReplay {
 public:
  explicit RangeReplay(TimelineBuilder& builder) : builder_(builder) {}

  void open(const trace::ThreadCall& call);
  void close(const trace::ThreadCall& call);
  /// They may have been closed unseen.
  void forget_open_ranges();

 private:
  struct Thread {
    std::vector<Range*> pushed;
    const Range* latest = nullptr;
  };

  TimelineBuilder& builder_;
  std::unordered_map<std::uint32_t, Thread> threads_;
  std::unordered_map<trace::Handle, Range*> started_;
};

}  // namespace gputrace
