#include "launcher/timeline/event_lives.h"

namespace gputrace {

void EventLives::create(const trace::Call& call, const Stack* stack) {
  Variable& variable = variables_[{stack, call.holder}];
  variable = {stack, call.begin};
  lives_[call.object] = {.variable = &variable};
}

void EventLives::use(trace::Handle event, Nanos time) {
  if (const auto life = lives_.find(event); life != lives_.end()) life->second.last_use = time;
}

void EventLives::retain(trace::Handle event) {
  if (const auto life = lives_.find(event); life != lives_.end()) ++life->second.references;
}

bool EventLives::release(trace::Handle event) {
  const auto life = lives_.find(event);
  if (life == lives_.end()) return true;
  if (--life->second.references > 0) return false;
  lives_.erase(life);
  return true;
}

std::vector<Leak> EventLives::leaks(Api api) const {
  std::map<const Stack*, Leak> by_stack;
  for (const auto& [handle, life] : lives_) {
    Leak& leak = by_stack[life.variable->stack];
    ++leak.unreleased;
    if (life.last_use <= life.variable->last_creation) ++leak.lost;
  }
  std::vector<Leak> found;
  for (const auto& [stack, leak] : by_stack) {
    if (leak.lost > 0) found.push_back({stack, api, leak.unreleased, leak.lost});
  }
  return found;
}

}  // namespace gputrace
