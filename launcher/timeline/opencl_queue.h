// An OpenCL queue in the ordering model, which has only in-order queues. An out-of-order queue is
// modelled as several in-order ones, called lanes.
#pragma once

#include "launcher/timeline/ordering.h"

namespace gputrace {

class OpenClQueue {
 public:
  /// `flags` are those of the call that created it.
  OpenClQueue(Ordering& ordering, ContextId context, std::uint16_t flags)
      : ordering_(&ordering), context_(context), flags_(flags) {}

  /// The lane for a command with this wait list and these flags, which is made to wait. The caller
  /// submits the command there, and then calls `submitted`.
  QueueId prepare(Frontier awaited, std::uint16_t command_flags);
  void submitted(Point point, std::uint16_t command_flags);

  /// Every command so far.
  [[nodiscard]] Frontier all() const;
  [[nodiscard]] bool keeps_times() const { return (flags_ & trace::flag::untimed) == 0; }

 private:
  QueueId choose_lane(const Frontier& awaited);

  Ordering* ordering_;
  ContextId context_;
  std::uint16_t flags_;
  /// The last command of each lane, the least recently used first.
  std::vector<Point> lanes_;
  /// The last barrier.
  Frontier floor_;
};

}  // namespace gputrace
