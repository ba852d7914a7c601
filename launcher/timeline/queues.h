// Maps the program's context and stream handles, which the driver reuses, to the ordering model's.
#pragma once

#include <map>
#include <unordered_map>

#include "launcher/timeline/ordering.h"
#include "trace/reader.h"

namespace gputrace {

class Queues {
 public:
  explicit Queues(Ordering& ordering) : ordering_(ordering) {}

  void enter_context(std::uint32_t thread, trace::Handle context) { current_[thread] = context; }
  /// Handle zero is the thread's current context.
  ContextId context(std::uint32_t thread, trace::Handle handle = 0);
  void nest_context(const trace::ThreadCall& call);
  void destroy_context(trace::Handle handle) { contexts_.erase(handle); }

  void create_queue(const trace::ThreadCall& call);
  void destroy_queue(trace::Handle handle) { queues_.erase(handle); }
  QueueId queue(const trace::ThreadCall& call);

 private:
  Ordering& ordering_;
  std::unordered_map<std::uint32_t, trace::Handle> current_;
  std::unordered_map<trace::Handle, ContextId> contexts_;
  std::unordered_map<trace::Handle, QueueId> queues_;
  std::map<std::pair<ContextId, std::uint32_t>, QueueId> per_thread_queues_;
};

}  // namespace gputrace
