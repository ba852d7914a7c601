#include "launcher/timeline/cuda_replay.h"

#include "launcher/timeline/thread_ids.h"
#include "trace/cuda_status.h"

namespace gputrace {

using trace::Op;
namespace flag = trace::flag;

namespace {

trace::Precision precision_of_product(const trace::Call& kernel) {
  return kernel.count <= static_cast<std::uint32_t>(trace::Precision::fp4)
             ? static_cast<trace::Precision>(kernel.count)
             : trace::Precision::none;
}

}  // namespace

void CudaReplay::take(const Call& call) {
  if (call.status == trace::cuda_status::shutting_down) return;
  if (trace::cuda_status::is_fault(call.status)) note_fault(call);
  if (call.op == Op::read_interval) {
    read_interval(call);
  } else if (call.op == Op::wait_event && has(call, flag::poll) &&
             is_in_elapsed_time_method(call)) {
    check_before_reading(call);
  } else if (call.status != 0) {
    take_failed(call);
  } else if (has(call, flag::captured)) {
    capture(call);
  } else {
    take_successful(call);
  }
}

const Submissions& CudaReplay::finish() {
  std::ranges::copy(lives_.leaks(Api::cuda), std::back_inserter(builder_.timeline.leaks));
  return submissions_;
}

void CudaReplay::take_successful(const Call& call) {
  const auto wait_for_context = [&] {
    builder_.wait(call, ordering_.awaited_by_context_wait(queues_.context(call.tid, call.object)));
  };
  switch (call.op) {
    case Op::enter_context:
      return queues_.enter_context(call.tid, call.object);
    case Op::destroy_context:
      wait_for_context();
      return queues_.destroy_context(call.object);
    case Op::nest_context:
      return queues_.nest_context(call);
    case Op::peer_context:
      return peers_[call.tid].push_back(queues_.context(call.tid, call.object));
    case Op::create_queue:
      return queues_.create_queue(call);
    case Op::destroy_queue:
      return queues_.destroy_queue(call.queue);
    case Op::create_event:
      set_event(call.object, EventState::Kind::never_recorded, nullptr);
      events_[call.object].is_untimed = has(call, flag::untimed);
      return lives_.create(call, builder_.stack_of(call));
    case Op::destroy_event:
      set_event(call.object, EventState::Kind::no_such_event, nullptr);
      events_.erase(call.object);
      lives_.release(call.object);
      return;
    case Op::kernel:
    case Op::copy:
    case Op::memset:
    case Op::other_work:
      return submit(call);
    case Op::launch_graph:
      return launch_graph(call);
    case Op::define_graph:
      return define_graph(call);
    case Op::begin_capture:
      captures_[{call.tid, call.queue}] = {builder_.next_work(), call.object};
      being_captured_[call.tid].set_up = {call.begin, call.begin, builder_.stack_of(call), call.tid,
                                          trace::OverheadKind::graph};
      return;
    case Op::end_capture:
      return end_capture(call);
    case Op::destroy_graph:
      escaped_.erase(call.object);
      captured_.erase(call.object);
      return;
    case Op::graph_node:
      graphs_[call.queue].named_node = call.object;
      return;
    case Op::graph_records:
    case Op::graph_waits:
      return set_event_node(call);
    case Op::mark_queue:
      place_mark(call, call.object, queues_.queue(call));
      return;
    case Op::mark_context:
      return mark_context(call);
    case Op::queue_waits:
      return ordering_.make_wait(queues_.queue(call), past_of(call.object, call));
    case Op::context_waits:
      return ordering_.make_context_wait(queues_.context(call.tid, call.queue),
                                         past_of(call.object, call));
    case Op::wait_queue:
      return builder_.wait(call, ordering_.awaited_by_queue_wait(queues_.queue(call)));
    case Op::wait_event:
      return builder_.wait(call, past_of(call.object, call));
    case Op::wait_context:
      if (has(call, flag::frees)) builder_.add_overhead(call, trace::OverheadKind::allocation);
      return wait_for_context();
    default:
      return;
  }
}

void CudaReplay::take_failed(const Call& call) {
  if (call.op == Op::load_failed) {
    builder_.add_failure(call, Failure::Kind::unloadable).name =
        demangle(builder_.process.text(static_cast<trace::Id>(call.object)));
  } else if (call.op == Op::kernel || call.op == Op::launch_graph) {
    if (!trace::cuda_status::is_fault(call.status))
      builder_.add_failure(call, Failure::Kind::rejected);
  } else if (call.op == Op::mark_queue && events_.contains(call.object)) {
    // The event keeps an earlier record, unless the context is broken.
    if (!events_[call.object].is_recorded() || trace::cuda_status::is_fault(call.status)) {
      set_event(call.object, EventState::Kind::record_failed, &builder_.add_mark(call));
    }
  }
}

void CudaReplay::note_fault(const Call& call) {
  const Failure*& fault = faults_[queues_.context(call.tid)];
  if (fault == nullptr) fault = &builder_.add_failure(call, Failure::Kind::faulted);
}

void CudaReplay::submit(const Call& call) {
  const QueueId queue = queues_.queue(call);
  if (has(call, flag::drains_queue)) builder_.wait(call, ordering_.awaited_by_queue_wait(queue));
  const auto listed = peers_.extract(call.tid);
  auto peers = listed ? std::span(listed.mapped()) : std::span<ContextId>();
  // The current, target and source contexts. If the last two are equal, it is a plain copy.
  if (peers.size() == 3 && peers[1] == peers[2]) peers = {};
  for (const ContextId peer : peers)
    ordering_.make_wait(queue, ordering_.awaited_by_context_wait(peer));
  if (call.op != Op::other_work) add_submission(call, builder_.next_work());
  if (call.op == Op::kernel && precision_of_product(call) != trace::Precision::none)
    builder_.timeline.products.push_back(
        {builder_.next_work(), precision_of_product(call), static_cast<double>(call.object)});
  builder_.add_work(call, queue).has_gpu_times = call.op == Op::other_work;
  for (const ContextId peer : peers) ordering_.make_context_wait(peer, ordering_.past_of(queue));
  if (has(call, flag::blocking)) builder_.wait(call, ordering_.past_of(queue));
}

void CudaReplay::capture(const Call& call) {
  if (call.op == Op::mark_queue) set_event(call.object, EventState::Kind::captured, nullptr);
  if (call.op < Op::kernel || call.op > Op::launch_graph) return;
  Captured& all = being_captured_[call.tid];
  ++all.work;
  if (call.op == Op::copy || call.op == Op::memset) return;
  const trace::Precision own =
      call.op == Op::kernel ? precision_of_product(call) : trace::Precision::none;
  all.has_other_kernels |= own == trace::Precision::none;
  all.products.precision =
      all.products.flops == 0 || all.products.precision == own ? own : trace::Precision::other;
  all.products.flops += static_cast<double>(call.object);
}

/// A capture that only updates an existing graph counts as work and not as set-up, since a decoder
/// may do that for each token.
void CudaReplay::define_graph(const Call& call) {
  Timeline& timeline = builder_.timeline;
  Captured& captured = captured_[call.queue];
  std::optional<Overhead> set_up = std::exchange(captured.set_up, std::nullopt);
  if (set_up && !graphs_.contains(call.object)) {
    if (timeline.work.empty() || timeline.work.back().submitted < set_up->begin)
      set_up->end = call.end;
    timeline.overheads.insert(
        std::ranges::upper_bound(timeline.overheads, set_up->begin, {}, &Overhead::begin), *set_up);
  }
  graphs_[call.object] = {.work = call.count,
                          .is_inexact = has(call, flag::inexact),
                          .escaped = escaped_[call.queue],
                          .captured = captured};
}

/// Whatever the capturing thread really launched in the meantime is not in the graph.
void CudaReplay::end_capture(const Call& call) {
  Timeline& timeline = builder_.timeline;
  const auto begun = captures_.extract({call.tid, call.queue});
  const Capture capture = begun ? begun.mapped() : Capture{builder_.next_work()};
  Captured& captured = captured_[capture.graph != 0 ? capture.graph : call.object];
  captured = std::exchange(being_captured_[call.tid], {});
  if (captured.set_up) captured.set_up->end = call.end;
  std::vector<WorkIndex> kernels;
  if (capture.graph != 0 && escaped_[capture.graph] != nullptr) kernels = *escaped_[capture.graph];
  for (WorkIndex i = capture.first; i < builder_.next_work(); ++i) {
    if (timeline.work[i].computes && timeline.work[i].thread == call.tid) kernels.push_back(i);
  }
  escaped_[capture.graph != 0 ? capture.graph : call.object] =
      kernels.empty() ? nullptr : &timeline.escaped_kernels.emplace_back(std::move(kernels));
}

void CudaReplay::set_event_node(const Call& call) {
  Graph& graph = graphs_.try_emplace(call.queue, Graph{.is_inexact = true}).first->second;
  std::vector<EventNode>& nodes = graph.event_nodes;
  if (!has(call, flag::replaces)) return nodes.push_back({call, graph.named_node});
  if (const auto known = std::ranges::find(nodes, graph.named_node, &EventNode::node);
      known != nodes.end()) {
    known->object = call.object;
    return;
  }
  // After an update from another graph, the program still uses the original graph's node handles.
  // So any of the events may be the one that was replaced.
  nodes.push_back({call, graph.named_node});
  nodes.back().count = graph.work;
  for (EventNode& node : nodes) node.flags |= flag::inexact;
}

/// A graph is its work, cut into parts at its event nodes.
void CudaReplay::launch_graph(const Call& call) {
  const Graph& graph = graphs_.try_emplace(call.object, Graph{.is_inexact = true}).first->second;
  const QueueId queue = queues_.queue(call);
  const WorkIndex first = builder_.next_work();
  const bool is_empty = graph.work == 0 && !graph.is_inexact && graph.event_nodes.empty();
  if (is_empty || graph.escaped != nullptr)
    builder_.timeline.partial_replays.push_back({first, graph.escaped});
  if (is_empty) {
    Work& nothing = builder_.add_work(call, queue);
    nothing.computes = false;
    nothing.has_gpu_times = true;
    return;
  }
  std::uint32_t placed = 0;
  std::vector<std::uint32_t> sizes;
  const auto add_part = [&](std::uint32_t until) {
    sizes.push_back(until - placed);
    builder_.add_work(call, queue);
    placed = until;
  };
  for (const Call& node : graph.event_nodes) {
    if (node.count > placed) add_part(node.count);
    if (node.op == Op::graph_waits) {
      ordering_.make_wait(queue, past_of(node.object, call));
    } else {
      place_mark(call, node.object, queue).is_inexact = has(node, flag::inexact);
    }
  }
  if (graph.work > placed || graph.is_inexact) add_part(graph.work);
  if (!sizes.empty()) add_submission(call, first);
  // A node that was not captured may compute too.
  if (const auto& [work, has_other_kernels, products, set_up] = graph.captured;
      sizes.size() == 1 && work == graph.work && !graph.is_inexact && !has_other_kernels &&
      products.flops > 0)
    builder_.timeline.products.push_back({first, products.precision, products.flops});
  if (sizes.size() > 1) submissions_.part_sizes[first] = std::move(sizes);
}

Mark& CudaReplay::place_mark(const Call& call, trace::Handle event, QueueId queue) {
  Mark& mark = builder_.add_mark(call);
  mark.point = ordering_.submit(queue);
  mark.past = ordering_.past_of(queue);
  mark.context = ordering_.context_of(queue);
  set_event(event, EventState::Kind::recorded, &mark);
  lives_.use(event, call.end);
  return mark;
}

void CudaReplay::mark_context(const Call& call) {
  const ContextId context = queues_.context(call.tid, call.queue);
  const QueueId queue = ordering_.add_queue(context, QueueKind::independent);
  ordering_.make_wait(queue, ordering_.awaited_by_context_wait(context));
  place_mark(call, call.object, queue);
}

void CudaReplay::set_event(trace::Handle handle, EventState::Kind kind, Mark* mark) {
  Event& event = events_[handle];
  if (event.latest != nullptr) event.latest->is_replaced = true;
  if (mark != nullptr)
    mark->is_timed = event.kind != EventState::Kind::no_such_event && !event.is_untimed;
  event.kind = kind;
  event.mark = event.latest = mark;
}

EventState CudaReplay::state_of(trace::Handle event) const {
  const auto found = events_.find(event);
  return found != events_.end() ? static_cast<const EventState&>(found->second) : EventState{};
}

Frontier CudaReplay::past_of(trace::Handle event, const Call& call) {
  const EventState state = state_of(event);
  if (!state.is_recorded()) return {};
  lives_.use(event, call.end);
  return state.mark->past;
}

void CudaReplay::read_interval(const Call& call) {
  using Result = Reading::Result;
  const Result failure =
      call.status == trace::cuda_status::not_ready ? Result::not_ready : Result::refused;
  const auto fault = faults_.find(queues_.context(call.tid));
  builder_.timeline.readings.push_back({.time = call.begin,
                                        .stack = builder_.stack_of(call),
                                        .start = state_of(call.queue),
                                        .stop = state_of(call.object),
                                        .next_work = builder_.next_work(),
                                        .thread = call.tid,
                                        .result = call.status == 0 ? Result::ok : failure,
                                        .status = call.status,
                                        .milliseconds = call.milliseconds,
                                        .fault = fault != faults_.end() ? fault->second : nullptr});
  if (call.status != 0) return;
  // A read that succeeds shows, as a query would, that both events have fired.
  builder_.learn(call, past_of(call.queue, call));
  builder_.learn(call, past_of(call.object, call));
}

bool CudaReplay::is_in_elapsed_time_method(const Call& call) {
  const auto [known, is_new] = elapsed_time_stacks_.try_emplace(call.stack);
  if (!is_new) return known->second;
  for (const Location& frame : builder_.stack_of(call)->frames()) {
    if (frame.is_user_code()) break;
    if (frame.short_function().find("elapsed") != std::string::npos) known->second = true;
  }
  return known->second;
}

/// PyTorch's elapsed_time queries the start event and then the stop, and raises an error if either
/// is not ready. That counts as a failed read. Queries that succeed do not count as a wait.
void CudaReplay::check_before_reading(const Call& call) {
  const auto start = checked_starts_.extract(call.tid);
  if (call.status == 0) {
    if (start.empty()) checked_starts_[call.tid] = call.object;
    return;
  }
  Call read = call;
  read.queue = start.empty() ? call.object : start.mapped();
  if (start.empty()) read.object = next_timed_event(call.object);
  read_interval(read);
  builder_.timeline.readings.back().is_frameworks = true;
}

/// The likely stop for a start: the next timed event that the same thread recorded.
trace::Handle CudaReplay::next_timed_event(trace::Handle start) const {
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

void CudaReplay::add_submission(const Call& call, WorkIndex first) {
  if (has(call, flag::resumed)) submissions_.resumed.push_back(first);
  const auto& selves = builder_.process.thread_selves;
  const std::uint32_t tid = ThreadIds::tid_of(call.tid);
  const auto self = selves.find(tid);
  submissions_.by_thread[self != selves.end() ? self->second : tid].push_back(first);
}

}  // namespace gputrace
