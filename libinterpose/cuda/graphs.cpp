#include "libinterpose/cuda/graphs.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "libinterpose/cuda/driver.h"
#include "libinterpose/cuda/record.h"

namespace gputrace::interpose::cuda {
namespace {

using trace::Call;
using trace::Op;

struct Shape {
  std::uint32_t work = 0;
  bool exact = true;
  /// Event nodes. Each one's `queue` is its node, and its `count` the work that comes before it.
  std::vector<Call> events;
};

/// Nodes joined in one direction.
using Edges = std::unordered_multimap<CUgraphNode, CUgraphNode>;
using Parts = std::unordered_map<CUgraphNode, Shape>;

Shape shape_of(CUgraph graph);

Shape shape_of(CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  CUevent event = nullptr;
  CUgraph child = nullptr;
  const auto event_node = [&](Op op) {
    return Shape{.events = {{.queue = reinterpret_cast<trace::Handle>(node),
                             .object = reinterpret_cast<trace::Handle>(event),
                             .op = op}}};
  };
  driver::node_type(node, &type);
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
    case CU_GRAPH_NODE_TYPE_MEMCPY:
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return {.work = 1};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      driver::recorded_event(node, &event);
      return event_node(Op::graph_records);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      driver::awaited_event(node, &event);
      return event_node(Op::graph_waits);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return driver::child_graph(node, &child) ? shape_of(child) : Shape{.exact = false};
    default:
      // Later kinds, starting with conditional nodes, hold work that cannot be counted.
      return {.exact = type <= CU_GRAPH_NODE_TYPE_BATCH_MEM_OP};
  }
}

struct Reach {
  std::uint32_t work = 0;
  std::size_t nodes = 0;
};

Reach reach_from(CUgraphNode start, const Edges& edges, Parts& parts) {
  Reach reach;
  std::unordered_set<CUgraphNode> seen;
  for (std::vector<CUgraphNode> open{start}; !open.empty();) {
    auto [edge, last] = edges.equal_range(open.back());
    open.pop_back();
    for (; edge != last; ++edge) {
      if (!seen.insert(edge->second).second) continue;
      open.push_back(edge->second);
      reach.work += parts[edge->second].work;
    }
  }
  reach.nodes = seen.size();
  return reach;
}

/// Lists the event nodes of `parts` in `whole`, in an order in which they can run.
void place_events(CUgraph graph, Parts& parts, Shape& whole) {
  std::size_t count = 0;
  if (!driver::graph_edges_with_data(graph, nullptr, nullptr, nullptr, &count))
    driver::graph_edges(graph, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  // The older query refuses a graph whose edges carry data, which takes eight bytes for each.
  std::vector<std::uint64_t> data(count);
  if (count > 0 &&
      !driver::graph_edges_with_data(graph, from.data(), to.data(), data.data(), &count) &&
      !driver::graph_edges(graph, from.data(), to.data(), &count)) {
    count = 0;
  }
  Edges forward;
  Edges backward;
  for (std::size_t i = 0; i < count; ++i) {
    forward.emplace(from[i], to[i]);
    backward.emplace(to[i], from[i]);
  }

  std::vector<std::pair<std::size_t, Call>> placed;
  for (const auto& [node, part] : parts) {
    if (part.events.empty()) continue;
    const Reach before = reach_from(node, backward, parts);
    const Reach after = reach_from(node, forward, parts);
    for (Call event : part.events) {
      event.count += before.work;
      if (!whole.exact || before.work + part.work + after.work != whole.work) {
        event.flags = trace::flag::inexact;
      }
      placed.emplace_back(before.nodes, event);
    }
  }
  std::ranges::stable_sort(
      placed, {}, [](const auto& entry) { return std::pair(entry.second.count, entry.first); });
  for (const auto& entry : placed) whole.events.push_back(entry.second);
}

Shape shape_of(CUgraph graph) {
  std::size_t count = 0;
  Shape whole{.exact = driver::graph_nodes(graph, nullptr, &count)};
  std::vector<CUgraphNode> nodes(count);
  if (count > 0 && !driver::graph_nodes(graph, nodes.data(), &count)) return {.exact = false};
  Parts parts;
  bool has_events = false;
  for (CUgraphNode node : nodes) {
    const Shape& part = parts[node] = shape_of(node);
    whole.work += part.work;
    whole.exact = whole.exact && part.exact;
    has_events = has_events || !part.events.empty();
  }
  if (has_events) place_events(graph, parts, whole);
  return whole;
}

void write_events(const Shape& shape, trace::Handle executable, std::uint16_t flags,
                  Recorder& recorder) {
  for (Call event : shape.events) {
    write_fact({.queue = executable, .object = event.queue, .op = Op::graph_node}, recorder);
    event.queue = executable;
    event.flags |= flags;
    write_fact(event, recorder);
  }
}

/// The events that a call has given to the node in its second argument.
Shape new_events(const Invocation& invocation) {
  Meaning meaning = invocation.entry.meaning;
  Word given = invocation.arguments[2];
  if (meaning == Meaning::set_node) {
    // CUgraphNodeParams, which early headers of CUDA 12 lack. The handle is first in its union.
    struct Parameters {
      CUgraphNodeType type;
      std::array<int, 3> reserved;
      Word handle;
    };
    const auto& parameters = *invocation.pointer<const Parameters>(2);
    given = parameters.handle;
    if (parameters.type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) meaning = Meaning::set_recorded_event;
    if (parameters.type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) meaning = Meaning::set_awaited_event;
    if (parameters.type == CU_GRAPH_NODE_TYPE_GRAPH) meaning = Meaning::set_child_graph;
  }
  if (meaning == Meaning::set_node) return {};
  if (meaning == Meaning::set_child_graph) return shape_of(reinterpret_cast<CUgraph>(given));
  const Op op = meaning == Meaning::set_recorded_event ? Op::graph_records : Op::graph_waits;
  return {.events = {{.queue = invocation.arguments[1], .object = given, .op = op}}};
}

}  // namespace

CUresult define_graph(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = invocation.run(recorder);
  if (result != CUDA_SUCCESS) return result;
  const trace::Handle executable = invocation.entry.meaning == Meaning::update_graph
                                       ? invocation.arguments[0]
                                       : *invocation.pointer<trace::Handle>(0);
  const Shape shape = shape_of(invocation.pointer<CUgraph_st>(1));
  write_fact({.queue = invocation.arguments[1],
              .object = executable,
              .op = Op::define_graph,
              .flags = shape.exact ? std::uint16_t{} : trace::flag::inexact,
              .count = shape.work},
             recorder);
  write_events(shape, executable, 0, recorder);
  return result;
}

CUresult change_node(const Invocation& invocation, Recorder& recorder) {
  const CUresult result = invocation.run(recorder);
  if (result == CUDA_SUCCESS)
    write_events(new_events(invocation), invocation.arguments[0], trace::flag::replaces, recorder);
  return result;
}

}  // namespace gputrace::interpose::cuda
