// The queues with work that the program has not waited for. In doubt, a queue stays in the list.
#pragma once

#include <array>
#include <span>

#include "trace/records.h"

namespace gputrace::interpose::sampling {

class Backlog {
 public:
  struct Queue {
    trace::Handle context = 0;
    /// Zero means any queue of the context.
    trace::Handle handle = 0;
    /// An event that follows all its work.
    trace::Handle mark = 0;
    trace::Nanos last_used = 0;
  };

  /// Takes a CUDA call that has returned.
  void note(const trace::Call& call, trace::Handle context);

  [[nodiscard]] bool is_empty() const { return count_ == 0 && !is_lost_; }
  /// Whether queues() is complete.
  [[nodiscard]] bool is_known() const { return !is_lost_; }
  [[nodiscard]] std::span<const Queue> queues() const { return std::span(queues_).first(count_); }

 private:
  void add(trace::Handle context, trace::Handle queue, trace::Nanos time);
  template <class Predicate>
  void remove(const Predicate& is_done);

  /// The second half is reserved for entries that stand for a whole context.
  std::array<Queue, 64> queues_{};
  std::size_t count_ = 0;
  bool is_lost_ = false;
};

}  // namespace gputrace::interpose::sampling
