#include "launcher/timeline/builder.h"

#include <cmath>

namespace gputrace {
namespace {

/// A call that waits for its own work must not seem to return before that is done.
float rounded_up(Nanos length) {
  const auto nearest = static_cast<float>(length);
  return static_cast<Nanos>(nearest) < length ? std::nextafter(nearest, 2 * nearest) : nearest;
}

}  // namespace

using trace::Op;

void TimelineBuilder::begin(const Call& call) {
  finish_waits_until(call.begin);
  if (!trace::uses_gpu(call)) return;
  GpuThread& life = timeline.threads[call.tid];
  life.first_call = std::min(life.first_call, call.begin);
  life.last_call = std::max(life.last_call, call.end);
}

void TimelineBuilder::finish() { finish_waits_until(never); }

Work& TimelineBuilder::add_work(const Call& call, QueueId queue) {
  shapes.push_back(api_of(call) == Api::cuda || call.object == 0 ? call.holder : 0);
  return timeline.work.emplace_back(
      Work{.submitted = call.begin,
           .stack = stack_of(call),
           .point = timeline.ordering.submit(queue),
           .call_length = rounded_up(call.end - call.begin),
           .thread = call.tid,
           .api = api_of(call),
           .computes = call.op == Op::kernel || call.op == Op::launch_graph,
           .is_staged = has(call, trace::flag::drains_queue),
           .is_unsampled = has(call, trace::flag::unsampled),
           .was_paused = has(call, trace::flag::paused),
           .has_added_event = api_of(call) == Api::opencl && call.count != 0 && call.object == 0});
}

Mark& TimelineBuilder::add_mark(const Call& call) {
  return timeline.marks.emplace_back(Mark{
      .placed = call.begin, .stack = stack_of(call), .thread = call.tid, .next_work = next_work()});
}

Failure& TimelineBuilder::add_failure(const Call& call, Failure::Kind kind) {
  return timeline.failures.emplace_back(Failure{.kind = kind,
                                                .api = api_of(call),
                                                .status = call.status,
                                                .time = call.begin,
                                                .stack = stack_of(call),
                                                .thread = call.tid});
}

void TimelineBuilder::add_overhead(const Call& call, trace::OverheadKind kind) {
  timeline.overheads.push_back({call.begin, call.end, stack_of(call), call.tid, kind});
  if (call.op == Op::overhead && kind == trace::OverheadKind::allocation &&
      api_of(call) == Api::cuda)
    timeline.largest_allocation = std::max(timeline.largest_allocation, call.object);
}

void TimelineBuilder::wait(const Call& call, Frontier awaited) {
  learn(call, std::move(awaited));
  // One call may wait for several things.
  std::vector<Wait>& waits = timeline.threads[call.tid].waits;
  if (waits.empty() || waits.back().begin != call.begin)
    waits.push_back({call.begin, call.end, stack_of(call)});
}

void TimelineBuilder::finish_waits_until(Nanos time) {
  for (; !waits_.empty() && waits_.begin()->first <= time; waits_.erase(waits_.begin())) {
    timeline.ordering.complete(waits_.begin()->second, waits_.begin()->first);
  }
}

}  // namespace gputrace
