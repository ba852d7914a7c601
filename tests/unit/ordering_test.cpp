// Random programs, replayed into a timeline and into a graph with one edge for every documented
// dependency. The two must agree on everything that the rules ask.
#include <map>
#include <random>
#include <set>

#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace gputrace::test {
namespace {

using Nodes = std::set<std::size_t>;

class BruteForce {
 public:
  struct Stream {
    Handle context;
    /// For a per-thread stream, its thread.
    Handle handle;
    QueueKind kind;
    auto operator<=>(const Stream&) const = default;
  };
  struct Node {
    Stream stream;
    /// Itself and all that must end before it.
    Nodes past;
    Nanos completed_at = never;
  };

  std::size_t submit(const Stream& stream, const Nodes& extra = {}) {
    Nodes past = select([&](const Stream& other) {
      return other == stream || (other.context == stream.context &&
                                 std::set{other.kind, stream.kind} ==
                                     std::set{QueueKind::legacy, QueueKind::blocking});
    });
    past.insert(extra.begin(), extra.end());
    past.insert(floors[stream.context].begin(), floors[stream.context].end());
    past.merge(known_complete());
    past.insert(nodes.size());
    nodes.push_back({stream, past});
    return nodes.size() - 1;
  }

  [[nodiscard]] Nodes stream_wait(const Stream& stream) const {
    return select([&](const Stream& other) {
      return other == stream ||
             (other.context == stream.context && stream.kind == QueueKind::legacy &&
              other.kind == QueueKind::blocking);
    });
  }
  [[nodiscard]] Nodes context_wait(Handle context) const {
    return select([&](const Stream& other) { return other.context == context; });
  }
  void complete(const Nodes& done, Nanos time) {
    for (const std::size_t node : done)
      nodes[node].completed_at = std::min(nodes[node].completed_at, time);
  }

  std::vector<Node> nodes;
  std::map<Handle, Nodes> floors;
  Nanos now = 0;

 private:
  template <class Predicate>
  [[nodiscard]] Nodes select(const Predicate& matches) const {
    Nodes found;
    for (const Node& node : nodes) {
      if (matches(node.stream)) found.insert(node.past.begin(), node.past.end());
    }
    return found;
  }
  [[nodiscard]] Nodes known_complete() const {
    Nodes found;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].completed_at <= now) found.insert(i);
    }
    return found;
  }
};

class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    for (int i = 0; i < 90; ++i) step();
  }

  TraceBuilder trace;
  BruteForce model;
  std::vector<std::size_t> work;
  std::vector<std::size_t> marks;

 private:
  using Stream = BruteForce::Stream;

  unsigned pick(unsigned count) { return static_cast<unsigned>(random_() % count); }

  /// Chooses a thread, a context and a stream, which is sometimes a new one with an old handle.
  std::pair<Handle, Stream> choose_stream() {
    trace.thread = 1 + pick(3);
    const Handle context = pick(4) == 0 ? 11 : 10;
    trace.call(Op::enter_context, 0, context);
    const unsigned choice = pick(7);
    if (choice < 2) return {legacy, {context, 0, QueueKind::legacy}};
    if (choice == 2) return {trace::per_thread_queue, {context, trace.thread, QueueKind::blocking}};
    const Handle handle = context * 10 + choice;
    if (!streams_.contains(handle) || pick(12) == 0) {
      const bool is_independent = pick(2) == 0;
      trace.call(Op::destroy_queue, handle);
      trace.call(Op::create_queue, handle, 0, is_independent ? trace::flag::independent : 0);
      streams_[handle] = {context, ++last_stream_,
                          is_independent ? QueueKind::independent : QueueKind::blocking};
    }
    return {handle, streams_[handle]};
  }

  /// Some waits last while other threads go on.
  void wait(trace::ThreadCall& call, const Nodes& awaited) {
    call.end += pick(3) == 0 ? 1000 * pick(12) : 0;
    model.complete(awaited, call.end);
  }

  void step() {
    const auto [handle, stream] = choose_stream();
    const Handle event = 500 + pick(4);
    const Nodes event_past = events_.contains(event) ? model.nodes[events_[event]].past : Nodes{};
    model.now = trace.now + 1000;
    const unsigned choice = pick(40);
    if (choice < 14) {
      trace.call(Op::kernel, handle);
      work.push_back(model.submit(stream));
    } else if (choice < 25) {
      trace.call(Op::mark_queue, handle, event);
      marks.push_back(events_[event] = model.submit(stream));
    } else if (choice < 31) {
      trace.call(Op::queue_waits, handle, event);
      model.submit(stream, event_past);
    } else if (choice < 33) {
      wait(trace.call(Op::wait_queue, handle), model.stream_wait(stream));
    } else if (choice < 35) {
      wait(trace.call(Op::wait_event, 0, event), event_past);
    } else if (choice == 35) {
      wait(trace.call(Op::wait_context), model.context_wait(stream.context));
    } else if (choice == 36) {
      work.push_back(model.submit(stream));
      wait(trace.call(Op::copy, handle, 0, trace::flag::blocking), model.nodes.back().past);
    } else if (choice == 37) {
      wait(trace.call(Op::copy, handle, 0, trace::flag::drains_queue), model.stream_wait(stream));
      work.push_back(model.submit(stream));
    } else if (choice == 38) {
      trace.call(Op::context_waits, stream.context, event);
      model.floors[stream.context].insert(event_past.begin(), event_past.end());
    } else {
      trace.call(Op::wait_queue, handle, 0, trace::flag::poll).status = 600;
    }
  }

  std::mt19937 random_;
  std::map<Handle, Stream> streams_;
  std::map<Handle, std::size_t> events_;
  Handle last_stream_ = 1000;
};

TEST_CASE("the ordering model agrees with a brute-force one") {
  int ordered = 0;
  int unordered = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed);
    const Evidence evidence = program.trace.evidence();
    const auto built = build_timeline(evidence.processes.front(), 0);
    const Timeline& timeline = *built;
    REQUIRE(timeline.work.size() == program.work.size());
    REQUIRE(timeline.marks.size() == program.marks.size());

    int disagreements = 0;
    const auto& nodes = program.model.nodes;
    for (std::size_t w = 0; w < timeline.work.size(); ++w) {
      if (timeline.completed_at(timeline.work[w]) != nodes[program.work[w]].completed_at)
        ++disagreements;
    }
    for (std::size_t m = 0; m < timeline.marks.size(); ++m) {
      const Mark& mark = timeline.marks[m];
      const auto& node = nodes[program.marks[m]];
      if (timeline.ordering.completed_at(mark.point) != node.completed_at) ++disagreements;
      for (WorkIndex w = 0; w < mark.next_work; ++w) {
        const bool follows = node.past.contains(program.work[w]);
        ++(follows ? ordered : unordered);
        if (mark.follows(timeline.work[w].point, timeline.ordering) != follows) ++disagreements;
      }
    }
    REQUIRE(disagreements == 0);
  }
  CHECK(ordered > 10'000);
  CHECK(unordered > 10'000);
}

TEST_CASE("streams that come and go do not make marks grow") {
  Ordering ordering;
  const ContextId context = ordering.add_context();
  const QueueId main = ordering.legacy_queue(context);
  for (Nanos time = 0; time < 1000; ++time) {
    ordering.submit(ordering.add_queue(context, QueueKind::blocking));
    ordering.submit(main);
    ordering.complete(ordering.past_of(main), time);
  }
  CHECK(ordering.past_of(main).size() == 2);
}

}  // namespace
}  // namespace gputrace::test
