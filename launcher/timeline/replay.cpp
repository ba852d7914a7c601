// Builds a timeline by replaying a process's calls, in the order in which they began, through the
// ordering model.
#include <algorithm>
#include <map>

#include "launcher/timeline/join.h"
#include "launcher/timeline/queues.h"
#include "launcher/timeline/timeline.h"
#include "trace/cuda_status.h"

namespace gputrace {
namespace {

using trace::Op;
using Call = trace::ThreadCall;
namespace flag = trace::flag;

bool has(const Call& call, std::uint16_t bit) { return (call.flags & bit) != 0; }

class Replay {
 public:
  Replay(const trace::Process& process, const Stacks& stacks, Timeline& timeline)
      : process_(process), stacks_(stacks), timeline_(timeline) {}

  void take(const Call& call) {
    finish_waits_until(call.begin);
    if (call.status == trace::cuda_status::shutting_down) return;
    if (trace::cuda_status::is_fault(call.status)) note_fault(call);
    ThreadLife& life = timeline_.threads[call.tid];
    life.first_call = std::min(life.first_call, call.begin);
    life.last_call = call.end;
    if (call.op == Op::read_interval) {
      read_interval(call);
    } else if (call.op == Op::wait_event && has(call, flag::poll) &&
               is_in_elapsed_time_method(call)) {
      check_before_reading(call);
    } else if (call.status != 0) {
      take_failed(call);
    } else if (has(call, flag::captured)) {
      if (call.op == Op::mark_queue) set_event(call.object, EventState::Kind::captured, nullptr);
    } else {
      take_successful(call);
    }
  }

  const Submissions& finish() {
    finish_waits_until(never);
    for (Work& work : timeline_.work) work.completed_at = ordering_.completed_at(work.point);
    return submissions_;
  }

 private:
  struct Graph {
    std::uint32_t work = 0;
    bool is_inexact = false;
    std::vector<Call> event_nodes;
  };

  void take_successful(const Call& call) {
    switch (call.op) {
      case Op::enter_context:
        return queues_.enter_context(call.tid, call.object);
      case Op::destroy_context:
        wait(call, ordering_.awaited_by_context_wait(queues_.context(call.tid, call.object)));
        return queues_.destroy_context(call.object);
      case Op::create_queue:
        return queues_.create_queue(call);
      case Op::destroy_queue:
        return queues_.destroy_queue(call.queue);
      case Op::create_event:
        set_event(call.object, EventState::Kind::never_recorded, nullptr);
        events_[call.object].is_untimed = has(call, flag::untimed);
        return;
      case Op::destroy_event:
        set_event(call.object, EventState::Kind::no_such_event, nullptr);
        events_.erase(call.object);
        return;
      case Op::kernel:
      case Op::copy:
      case Op::memset:
      case Op::other_work:
        return submit(call);
      case Op::launch_graph:
        return launch_graph(call);
      case Op::define_graph:
        graphs_[call.object] = {.work = call.count, .is_inexact = has(call, flag::inexact)};
        return;
      case Op::graph_records:
      case Op::graph_waits:
        return graphs_[call.queue].event_nodes.push_back(call);
      case Op::mark_queue:
        place_mark(call, call.object, queues_.queue(call));
        return;
      case Op::mark_context:
        return mark_context(call);
      case Op::queue_waits:
        return ordering_.make_wait(queues_.queue(call), past_of(call.object));
      case Op::context_waits:
        return ordering_.make_context_wait(queues_.context(call.tid, call.queue),
                                           past_of(call.object));
      case Op::wait_queue:
        return wait(call, ordering_.awaited_by_queue_wait(queues_.queue(call)));
      case Op::wait_event:
        return wait(call, past_of(call.object));
      case Op::wait_context:
        return wait(call,
                    ordering_.awaited_by_context_wait(queues_.context(call.tid, call.object)));
      case Op::read_interval:
      case Op::load_failed:
        return;
    }
  }

  void take_failed(const Call& call) {
    if (call.op == Op::load_failed) {
      add_failure(call, Failure::Kind::unloadable).name =
          demangle(process_.text(static_cast<trace::Id>(call.object)));
    } else if (call.op == Op::kernel || call.op == Op::launch_graph) {
      if (!trace::cuda_status::is_fault(call.status)) add_failure(call, Failure::Kind::rejected);
    } else if (call.op == Op::mark_queue && events_.contains(call.object)) {
      // The event keeps an earlier record, unless the context is broken.
      if (!events_[call.object].is_recorded() || trace::cuda_status::is_fault(call.status)) {
        set_event(call.object, EventState::Kind::record_failed, &add_mark(call));
      }
    }
  }

  Failure& add_failure(const Call& call, Failure::Kind kind) {
    return timeline_.failures.emplace_back(Failure{.kind = kind,
                                                   .status = call.status,
                                                   .time = call.begin,
                                                   .stack = stack_of(call),
                                                   .thread = call.tid});
  }

  void note_fault(const Call& call) {
    const Failure*& fault = faults_[queues_.context(call.tid)];
    if (fault == nullptr) fault = &add_failure(call, Failure::Kind::faulted);
  }

  void submit(const Call& call) {
    const QueueId queue = queues_.queue(call);
    if (has(call, flag::drains_queue)) wait(call, ordering_.awaited_by_queue_wait(queue));
    if (call.op != Op::other_work) {
      submissions_of(call).push_back({call.begin, call.end, next_work(), 1});
    }
    add_work(call, queue).has_gpu_times = call.op == Op::other_work;
    if (has(call, flag::blocking)) wait(call, ordering_.past_of(queue));
  }

  Work& add_work(const Call& call, QueueId queue) {
    return timeline_.work.emplace_back(
        Work{.submitted = call.begin,
             .stack = stack_of(call),
             .point = ordering_.submit(queue),
             .thread = call.tid,
             .computes = call.op == Op::kernel || call.op == Op::launch_graph,
             .is_staged = has(call, flag::drains_queue)});
  }

  /// A graph is its work, cut into parts at its event nodes.
  void launch_graph(const Call& call) {
    const Graph& graph = graphs_.try_emplace(call.object, Graph{.is_inexact = true}).first->second;
    const QueueId queue = queues_.queue(call);
    const WorkIndex first = next_work();
    std::uint32_t placed = 0;
    const auto add_part = [&](std::uint32_t until) {
      if (!graph.event_nodes.empty()) submissions_.part_sizes[next_work()] = until - placed;
      add_work(call, queue);
      placed = until;
    };
    for (const Call& node : graph.event_nodes) {
      if (node.count > placed) add_part(node.count);
      if (node.op == Op::graph_waits) {
        ordering_.make_wait(queue, past_of(node.object));
      } else {
        place_mark(call, node.object, queue).is_inexact = has(node, flag::inexact);
      }
    }
    if (graph.work > placed || graph.is_inexact) add_part(graph.work);
    if (next_work() > first) {
      submissions_of(call).push_back({call.begin, call.end, first, next_work() - first});
    }
  }

  Mark& add_mark(const Call& call) {
    return timeline_.marks.emplace_back(Mark{.placed = call.begin,
                                             .stack = stack_of(call),
                                             .thread = call.tid,
                                             .next_work = next_work()});
  }

  Mark& place_mark(const Call& call, trace::Handle event, QueueId queue) {
    Mark& mark = add_mark(call);
    mark.point = ordering_.submit(queue);
    mark.past = ordering_.past_of(queue);
    mark.context = ordering_.context_of(queue);
    set_event(event, EventState::Kind::recorded, &mark);
    return mark;
  }

  void mark_context(const Call& call) {
    const ContextId context = queues_.context(call.tid, call.queue);
    const QueueId queue = ordering_.add_queue(context, QueueKind::independent);
    ordering_.make_wait(queue, ordering_.awaited_by_context_wait(context));
    place_mark(call, call.object, queue);
  }

  void set_event(trace::Handle handle, EventState::Kind kind, Mark* mark) {
    Event& event = events_[handle];
    if (event.latest != nullptr) event.latest->is_replaced = true;
    if (mark != nullptr)
      mark->is_timed = event.kind != EventState::Kind::no_such_event && !event.is_untimed;
    event.kind = kind;
    event.mark = event.latest = mark;
  }

  [[nodiscard]] EventState state_of(trace::Handle event) const {
    const auto found = events_.find(event);
    return found != events_.end() ? static_cast<const EventState&>(found->second) : EventState{};
  }

  [[nodiscard]] Frontier past_of(trace::Handle event) const {
    const EventState state = state_of(event);
    return state.is_recorded() ? state.mark->past : Frontier{};
  }

  void read_interval(const Call& call) {
    const auto fault = faults_.find(queues_.context(call.tid));
    timeline_.readings.push_back({.time = call.begin,
                                  .stack = stack_of(call),
                                  .start = state_of(call.queue),
                                  .stop = state_of(call.object),
                                  .next_work = next_work(),
                                  .thread = call.tid,
                                  .status = call.status,
                                  .milliseconds = call.milliseconds,
                                  .fault = fault != faults_.end() ? fault->second : nullptr});
    if (call.status != 0) return;
    // A read that succeeds shows, as a query would, that both events have fired.
    wait(call, past_of(call.queue));
    wait(call, past_of(call.object));
  }

  bool is_in_elapsed_time_method(const Call& call) {
    const auto [known, is_new] = elapsed_time_stacks_.try_emplace(call.stack);
    if (!is_new) return known->second;
    for (const Location& frame : stack_of(call)->frames()) {
      if (frame.is_user_code) break;
      if (frame.short_function().find("elapsed") != std::string::npos) known->second = true;
    }
    return known->second;
  }

  /// PyTorch queries the start and then the stop, and raises an error if either is not ready. That
  /// is a read that failed. If both are ready it is no wait of the user's.
  void check_before_reading(const Call& call) {
    const auto start = checked_starts_.extract(call.tid);
    if (call.status == 0) {
      if (start.empty()) checked_starts_[call.tid] = call.object;
      return;
    }
    Call read = call;
    read.queue = start.empty() ? call.object : start.mapped();
    if (start.empty()) read.object = next_timed_event(call.object);
    read_interval(read);
    timeline_.readings.back().is_frameworks = true;
  }

  /// The likely stop for a start: the next timed event that the same thread recorded.
  [[nodiscard]] trace::Handle next_timed_event(trace::Handle start) const {
    const Mark* const first = state_of(start).mark;
    trace::Handle next = 0;
    Nanos earliest = never;
    for (const auto& [handle, event] : events_) {
      const Mark* const mark = event.mark;
      if (first == nullptr || mark == nullptr || !mark->is_timed || mark->thread != first->thread ||
          mark->placed <= first->placed || mark->placed >= earliest) {
        continue;
      }
      next = handle;
      earliest = mark->placed;
    }
    return next;
  }

  /// A wait covers what was submitted before it began, and counts from when it ended.
  void wait(const Call& call, Frontier awaited) {
    waits_.emplace(call.end, std::move(awaited));
    if (call.op != Op::read_interval)
      timeline_.threads[call.tid].waits.push_back({call.begin, call.end});
  }

  void finish_waits_until(Nanos time) {
    for (; !waits_.empty() && waits_.begin()->first <= time; waits_.erase(waits_.begin())) {
      ordering_.complete(waits_.begin()->second, waits_.begin()->first);
    }
  }

  std::vector<Submission>& submissions_of(const Call& call) {
    const auto self = process_.thread_selves.find(call.tid);
    return submissions_.by_thread[self != process_.thread_selves.end() ? self->second : call.tid];
  }

  [[nodiscard]] WorkIndex next_work() const {
    return static_cast<WorkIndex>(timeline_.work.size());
  }

  [[nodiscard]] const Stack* stack_of(const Call& call) const { return stacks_.at(call.stack); }

  struct Event : EventState {
    /// The same as `mark`, for writing.
    Mark* latest = nullptr;
  };

  const trace::Process& process_;
  const Stacks& stacks_;
  Timeline& timeline_;
  Ordering& ordering_ = timeline_.ordering;
  Queues queues_{ordering_};
  Submissions submissions_;
  std::unordered_map<trace::Handle, Event> events_;
  std::unordered_map<trace::Handle, Graph> graphs_;
  std::unordered_map<ContextId, const Failure*> faults_;
  std::multimap<Nanos, Frontier> waits_;
  std::unordered_map<trace::Id, bool> elapsed_time_stacks_;
  std::unordered_map<std::uint32_t, trace::Handle> checked_starts_;
};

void add_clock_reads(trace::Process& process, const Stacks& stacks, Timeline& timeline) {
  std::ranges::stable_sort(process.clock_reads, {}, &trace::ClockRead::time);
  timeline.clock_reads.reserve(process.clock_reads.size());
  WorkIndex next = 0;
  for (const trace::ThreadClockRead& read : process.clock_reads) {
    while (next < timeline.work.size() && timeline.work[next].submitted < read.time) ++next;
    timeline.clock_reads.push_back(
        {read.time, read.value, stacks.at(read.stack), next, read.tid, read.clock, read.flags});
  }
}

}  // namespace

void build_timeline(trace::Process& process, const Stacks& stacks, Timeline& timeline) {
  const bool lost_records = process.damaged || process.header.write_error != 0;
  timeline.main_thread = static_cast<std::uint32_t>(process.header.pid);
  timeline.is_order_only = process.has(trace::NoticeKind::cupti_disabled);
  timeline.has_ended = process.header.exited != 0 && !lost_records;
  timeline.lacks_calls = lost_records || process.has(trace::NoticeKind::unknown_entry_point);

  if (!std::ranges::is_sorted(process.calls, {}, &Call::begin)) {
    std::ranges::stable_sort(process.calls, {}, &Call::begin);
  }
  Replay replay(process, stacks, timeline);
  for (const Call& call : process.calls) replay.take(call);
  process.calls = std::vector<Call>();
  join_activities(process, replay.finish(), timeline);
  add_clock_reads(process, stacks, timeline);
}

}  // namespace gputrace
