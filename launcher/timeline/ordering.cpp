#include "launcher/timeline/ordering.h"

#include <algorithm>
#include <span>

namespace gputrace {

bool contains(const Frontier& frontier, Point point) {
  const auto found = std::ranges::lower_bound(frontier, point.queue, {}, &Point::queue);
  return found != frontier.end() && found->queue == point.queue && found->step >= point.step;
}

ContextId Ordering::add_context() {
  const auto context = static_cast<ContextId>(contexts_.size());
  contexts_.push_back({.legacy = add_queue(context, QueueKind::legacy)});
  return context;
}

QueueId Ordering::add_queue(ContextId context, QueueKind kind) {
  queues_.push_back({.context = context, .kind = kind});
  return static_cast<QueueId>(queues_.size() - 1);
}

Point Ordering::submit(QueueId queue) {
  Queue& own = queues_[queue];
  Context& context = contexts_[own.context];
  if (own.kind == QueueKind::legacy && !context.ahead_of_legacy.empty()) {
    own.past = awaited_by_queue_wait(queue);
    for (const QueueId other : context.ahead_of_legacy) queues_[other].is_ahead_of_legacy = false;
    context.ahead_of_legacy.clear();
  } else if (own.kind == QueueKind::blocking) {
    const Queue& legacy = queues_[context.legacy];
    if (own.legacy_step != legacy.steps) merge(own.past, legacy.past);
    own.legacy_step = legacy.steps;
    if (!own.is_ahead_of_legacy) context.ahead_of_legacy.push_back(queue);
    own.is_ahead_of_legacy = true;
  }
  if (!own.is_listed_as_busy) context.busy.push_back(queue);
  own.is_listed_as_busy = true;

  const Point point{queue, ++own.steps};
  own.past.insert(own.past.end(), context.floor.begin(), context.floor.end());
  own.past.push_back(point);
  tidy(own.past);
  return point;
}

void Ordering::make_wait(QueueId queue, const Frontier& frontier) {
  merge(queues_[queue].past, frontier);
  submit(queue);
}

void Ordering::make_context_wait(ContextId context, const Frontier& frontier) {
  merge(contexts_[context].floor, frontier);
  for (const ContextId part : contexts_[context].parts) merge(contexts_[part].floor, frontier);
}

// A wait for the legacy stream covers the blocking streams. The reverse does not hold: a wait for
// an idle blocking stream returns at once.
Frontier Ordering::awaited_by_queue_wait(QueueId queue) const {
  const Queue& own = queues_[queue];
  Frontier awaited = own.past;
  if (own.kind != QueueKind::legacy) return awaited;
  for (const QueueId other : contexts_[own.context].ahead_of_legacy) {
    awaited.insert(awaited.end(), queues_[other].past.begin(), queues_[other].past.end());
  }
  tidy(awaited);
  return awaited;
}

Frontier Ordering::awaited_by_context_wait(ContextId context) {
  Frontier awaited;
  const auto add_unless_idle = [&](QueueId id) {
    Queue& queue = queues_[id];
    queue.is_listed_as_busy = !is_complete({id, queue.steps});
    awaited.insert(awaited.end(), queue.past.begin(), queue.past.end());
    return !queue.is_listed_as_busy;
  };
  std::erase_if(contexts_[context].busy, add_unless_idle);
  for (const ContextId part : contexts_[context].parts)
    std::erase_if(contexts_[part].busy, add_unless_idle);
  tidy(awaited);
  return awaited;
}

void Ordering::complete(const Frontier& frontier, Nanos time) {
  for (const Point point : frontier) {
    if (is_complete(point)) continue;
    Queue& queue = queues_[point.queue];
    queue.completions.push_back({point.step, time});
    if (point.step == queue.steps && queue.is_ahead_of_legacy) {
      queue.is_ahead_of_legacy = false;
      std::erase(contexts_[queue.context].ahead_of_legacy, point.queue);
    }
  }
}

void Ordering::complete_all(Nanos time) {
  for (ContextId context = 0; context < contexts_.size(); ++context)
    complete(awaited_by_context_wait(context), time);
}

Nanos Ordering::completed_at(Point point) const {
  const auto& completions = queues_[point.queue].completions;
  if (!is_complete(point)) return never;
  std::size_t& found = queues_[point.queue].last_found;
  if (completions[found].step >= point.step &&
      (found == 0 || completions[found - 1].step < point.step))
    return completions[found].time;
  // Each completion advances by at least one step, which bounds the index from both sides.
  const std::size_t later =
      std::min<std::size_t>(completions.back().step - point.step, completions.size() - 1);
  const std::size_t first = completions.size() - 1 - later;
  const std::size_t last = std::clamp<std::size_t>(point.step, 1, completions.size());
  const auto range = std::span(completions).subspan(first, last - first);
  found = first +
          static_cast<std::size_t>(
              std::ranges::lower_bound(range, point.step, {}, &Completion::step) - range.begin());
  return completions[found].time;
}

bool Ordering::is_complete(Point point) const {
  const auto& completions = queues_[point.queue].completions;
  return !completions.empty() && completions.back().step >= point.step;
}

void Ordering::tidy(Frontier& frontier) const {
  std::erase_if(frontier, [&](Point point) { return is_complete(point); });
  std::ranges::sort(frontier, [](Point a, Point b) {
    return a.queue != b.queue ? a.queue < b.queue : a.step > b.step;
  });
  frontier.erase(std::ranges::unique(frontier, {}, &Point::queue).begin(), frontier.end());
}

void Ordering::merge(Frontier& into, const Frontier& from) const {
  into.insert(into.end(), from.begin(), from.end());
  tidy(into);
}

}  // namespace gputrace
