// Happens-before between operations in queues, and what the host has learnt of their completion.
// It knows nothing of GPU times.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "trace/records.h"

namespace gputrace {

using trace::Nanos;
inline constexpr Nanos never = std::numeric_limits<Nanos>::max();

constexpr double to_ms(Nanos time) { return static_cast<double>(time) / 1e6; }

using ContextId = std::uint32_t;
using QueueId = std::uint32_t;

/// An operation: the `step`-th in its queue, counted from one.
struct Point {
  QueueId queue = 0;
  std::uint32_t step = 0;
};

/// A set of operations that holds everything before each of them: the last one of each queue,
/// sorted by queue. What the host knew to be complete when it was made may be left out, which keeps
/// it small however many queues come and go.
using Frontier = std::vector<Point>;

bool contains(const Frontier& frontier, Point point);

enum class QueueKind : std::uint8_t {
  /// Waits for the context's blocking queues, and they for it.
  legacy,
  blocking,
  independent,
};

/// Operations and waits must be given in the order in which they happened.
class Ordering {
 public:
  /// The context comes with its legacy queue.
  ContextId add_context();
  /// From now on, whatever acts on all of `whole` also acts on `part`.
  void nest(ContextId part, ContextId whole) { contexts_[whole].parts.push_back(part); }
  QueueId add_queue(ContextId context, QueueKind kind);
  [[nodiscard]] QueueId legacy_queue(ContextId context) const { return contexts_[context].legacy; }
  [[nodiscard]] ContextId context_of(QueueId queue) const { return queues_[queue].context; }

  Point submit(QueueId queue);
  /// Submits an operation that waits for `frontier`.
  void make_wait(QueueId queue, const Frontier& frontier);
  /// Makes all later operations of the context wait for `frontier`.
  void make_context_wait(ContextId context, const Frontier& frontier);

  /// The queue's last operation and everything before it.
  [[nodiscard]] const Frontier& past_of(QueueId queue) const { return queues_[queue].past; }
  /// What a host wait for the queue, or for the context, waits for if it begins now.
  [[nodiscard]] Frontier awaited_by_queue_wait(QueueId queue) const;
  Frontier awaited_by_context_wait(ContextId context);

  /// The host learns, at `time`, that `frontier` is complete.
  void complete(const Frontier& frontier, Nanos time);
  void complete_all(Nanos time);
  /// When the host learnt that `point` was complete, or `never`.
  [[nodiscard]] Nanos completed_at(Point point) const;
  [[nodiscard]] bool is_complete(Point point) const;

  void merge(Frontier& into, const Frontier& from) const;

 private:
  struct Completion {
    std::uint32_t step;
    Nanos time;
  };
  struct Queue {
    ContextId context = 0;
    QueueKind kind{};
    std::uint32_t steps = 0;
    /// The legacy queue's step that this one has already waited for.
    std::uint32_t legacy_step = 0;
    bool is_ahead_of_legacy = false;
    bool is_listed_as_busy = false;
    Frontier past;
    std::vector<Completion> completions;
    /// The one that was looked up last. A wait usually completes many operations.
    mutable std::size_t last_found = 0;
  };
  struct Context {
    QueueId legacy = 0;
    /// Blocking queues with operations that the legacy queue has not waited for yet.
    std::vector<QueueId> ahead_of_legacy;
    /// Includes every queue with an operation that is not known to be complete.
    std::vector<QueueId> busy;
    Frontier floor;
    std::vector<ContextId> parts;
  };

  /// Sorts, and drops what is complete or repeated.
  void tidy(Frontier& frontier) const;

  std::vector<Queue> queues_;
  std::vector<Context> contexts_;
};

}  // namespace gputrace
