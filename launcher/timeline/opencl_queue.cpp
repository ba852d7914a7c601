#include "launcher/timeline/opencl_queue.h"

#include <algorithm>

namespace gputrace {
namespace {

/// With more unordered commands outstanding, each is taken to follow the one this many before it.
/// That can only remove findings.
constexpr std::size_t most_lanes = 64;

}  // namespace

QueueId OpenClQueue::prepare(Frontier awaited, std::uint16_t command_flags) {
  ordering_->merge(awaited, (command_flags & trace::flag::follows_all) != 0 ? all() : floor_);
  const QueueId lane = choose_lane(awaited);
  if (!awaited.empty()) ordering_->make_wait(lane, awaited);
  return lane;
}

void OpenClQueue::submitted(Point point, std::uint16_t command_flags) {
  std::erase_if(lanes_, [&](Point last) { return last.queue == point.queue; });
  lanes_.push_back(point);
  if ((command_flags & trace::flag::precedes_all) != 0) floor_ = ordering_->past_of(point.queue);
}

Frontier OpenClQueue::all() const {
  Frontier commands;
  for (const Point last : lanes_) ordering_->merge(commands, ordering_->past_of(last.queue));
  return commands;
}

QueueId OpenClQueue::choose_lane(const Frontier& awaited) {
  const auto free = std::ranges::find_if(
      lanes_, [&](Point last) { return ordering_->is_complete(last) || contains(awaited, last); });
  if (free != lanes_.end()) return free->queue;
  const std::size_t most = (flags_ & trace::flag::unordered) != 0 ? most_lanes : 1;
  return lanes_.size() < most ? ordering_->add_queue(context_, QueueKind::independent)
                              : lanes_.front().queue;
}

}  // namespace gputrace
