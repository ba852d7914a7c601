// What the replay of any API does to a timeline.
#pragma once

#include <map>

#include "launcher/timeline/timeline.h"

namespace gputrace {

inline bool has(const trace::Call& call, std::uint16_t bit) { return (call.flags & bit) != 0; }

inline Api api_of(const trace::Call& call) {
  return has(call, trace::flag::opencl) ? Api::opencl : Api::cuda;
}

/// Calls must be given in the order in which they began.
class TimelineBuilder {
 public:
  using Call = trace::ThreadCall;

  TimelineBuilder(const trace::Process& traced, const Stacks& stacks, Timeline& built)
      : process(traced), timeline(built), stacks_(stacks) {}

  /// Moves the time on to the call's beginning.
  void begin(const Call& call);
  void finish();

  Work& add_work(const Call& call, QueueId queue);
  /// The mark has no place in a queue yet.
  Mark& add_mark(const Call& call);
  Failure& add_failure(const Call& call, Failure::Kind kind);
  void add_overhead(const Call& call, trace::OverheadKind kind);
  /// A wait covers what was submitted before it began, and counts from when it ended.
  void wait(const Call& call, Frontier awaited);
  /// The same for a call that finds work done, and is not made in order to wait for it.
  void learn(const Call& call, Frontier done) { waits_.emplace(call.end, std::move(done)); }

  [[nodiscard]] WorkIndex next_work() const { return static_cast<WorkIndex>(timeline.work.size()); }
  [[nodiscard]] const Stack* stack_of(const Call& call) const { return stacks_.at(call.stack); }

  const trace::Process& process;
  Timeline& timeline;
  /// The shape of each piece of work, as trace::Call::holder describes it.
  std::vector<std::uint16_t> shapes;

 private:
  void finish_waits_until(Nanos time);

  const Stacks& stacks_;
  std::multimap<Nanos, Frontier> waits_;
};

}  // namespace gputrace
