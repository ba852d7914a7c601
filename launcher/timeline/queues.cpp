#include "launcher/timeline/queues.h"

namespace gputrace {

ContextId Queues::context(std::uint32_t thread, trace::Handle handle) {
  const auto [found, is_new] = contexts_.try_emplace(handle != 0 ? handle : current_[thread]);
  if (is_new) found->second = ordering_.add_context();
  return found->second;
}

void Queues::nest_context(const trace::ThreadCall& call) {
  destroy_context(call.object);
  const ContextId whole = context(call.tid, call.queue);
  ordering_.nest(context(call.tid, call.object), whole);
}

void Queues::create_queue(const trace::ThreadCall& call) {
  const bool is_independent = (call.flags & trace::flag::independent) != 0;
  queues_[call.queue] =
      ordering_.add_queue(context(call.tid, call.object != call.queue ? call.object : 0),
                          is_independent ? QueueKind::independent : QueueKind::blocking);
}

QueueId Queues::queue(const trace::ThreadCall& call) {
  if (call.queue == trace::legacy_queue) return ordering_.legacy_queue(context(call.tid));
  // A stream whose creation was not seen is taken as blocking, which gives fewer findings.
  const auto find_or_add = [&](auto& queues, auto key) {
    const auto [found, is_new] = queues.try_emplace(key);
    if (is_new) found->second = ordering_.add_queue(context(call.tid), QueueKind::blocking);
    return found->second;
  };
  if (call.queue == trace::per_thread_queue) {
    return find_or_add(per_thread_queues_, std::pair(context(call.tid), call.tid));
  }
  return find_or_add(queues_, call.queue);
}

}  // namespace gputrace
