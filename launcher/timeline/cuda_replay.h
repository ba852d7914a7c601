// Replays CUDA's calls through the ordering model.
#pragma once

#include "launcher/timeline/builder.h"
#include "launcher/timeline/event_lives.h"
#include "launcher/timeline/join.h"
#include "launcher/timeline/queues.h"

namespace gputrace {

class CudaReplay {
 public:
  using Call = trace::ThreadCall;

  explicit CudaReplay(TimelineBuilder& builder) : builder_(builder) {}

  void take(const Call& call);
  const Submissions& finish();

 private:
  struct EventNode : Call {
    trace::Handle node = 0;
  };
  /// What has been captured into a graph.
  struct Captured {
    std::uint32_t work = 0;
    bool has_other_kernels = false;
    ProductWork products;
    /// The time that capturing took, until the graph is first instantiated.
    std::optional<Overhead> set_up;
  };
  struct Graph {
    std::uint32_t work = 0;
    bool is_inexact = false;
    std::vector<EventNode> event_nodes;
    const std::vector<WorkIndex>* escaped = nullptr;
    trace::Handle named_node = 0;
    Captured captured;
  };
  struct Capture {
    /// The first work since it began.
    WorkIndex first = 0;
    /// The graph that it adds to, if that existed before.
    trace::Handle graph = 0;
  };
  struct Event : EventState {
    /// The same as `mark`, for writing.
    Mark* latest = nullptr;
  };

  void take_successful(const Call& call);
  void take_failed(const Call& call);
  void note_fault(const Call& call);
  void submit(const Call& call);
  void capture(const Call& call);
  void define_graph(const Call& call);
  void end_capture(const Call& call);
  void set_event_node(const Call& call);
  void launch_graph(const Call& call);
  Mark& place_mark(const Call& call, trace::Handle event, QueueId queue);
  void mark_context(const Call& call);
  void set_event(trace::Handle handle, EventState::Kind kind, Mark* mark);
  [[nodiscard]] EventState state_of(trace::Handle event) const;
  /// What a call that uses the event waits for.
  Frontier past_of(trace::Handle event, const Call& call);
  void read_interval(const Call& call);
  bool is_in_elapsed_time_method(const Call& call);
  void check_before_reading(const Call& call);
  [[nodiscard]] trace::Handle next_timed_event(trace::Handle start) const;
  void add_submission(const Call& call, WorkIndex first);

  TimelineBuilder& builder_;
  Ordering& ordering_ = builder_.timeline.ordering;
  Queues queues_{ordering_};
  Submissions submissions_;
  EventLives lives_;
  std::unordered_map<trace::Handle, Event> events_;
  std::unordered_map<trace::Handle, Graph> graphs_;
  /// By thread and stream.
  std::map<std::pair<std::uint32_t, trace::Handle>, Capture> captures_;
  /// By thread while it captures, and then by graph.
  std::unordered_map<std::uint32_t, Captured> being_captured_;
  std::unordered_map<trace::Handle, Captured> captured_;
  /// For each thread, the contexts that its next copy is ordered against.
  std::unordered_map<std::uint32_t, std::vector<ContextId>> peers_;
  /// By the graph that they were meant for.
  std::unordered_map<trace::Handle, const std::vector<WorkIndex>*> escaped_;
  std::unordered_map<ContextId, const Failure*> faults_;
  std::unordered_map<trace::Id, bool> elapsed_time_stacks_;
  std::unordered_map<std::uint32_t, trace::Handle> checked_starts_;
};

}  // namespace gputrace
