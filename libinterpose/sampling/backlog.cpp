#include "libinterpose/sampling/backlog.h"

#include <algorithm>

namespace gputrace::interpose::sampling {

void Backlog::add(trace::Handle context, trace::Handle queue, trace::Nanos time) {
  const auto known = std::span(queues_).first(count_);
  const auto find = [&] {
    return std::ranges::find_if(
        known, [&](const Queue& one) { return one.context == context && one.handle == queue; });
  };
  auto found = find();
  if (found == known.end() && count_ >= queues_.size() / 2) {
    queue = 0;
    found = find();
  }
  if (found != known.end()) {
    *found = {.context = context, .handle = queue, .last_used = std::max(time, found->last_used)};
  } else if (count_ < queues_.size()) {
    queues_[count_++] = {.context = context, .handle = queue, .last_used = time};
  } else {
    is_lost_ = true;
  }
}

template <class Predicate>
void Backlog::remove(const Predicate& is_done) {
  count_ -= std::ranges::remove_if(std::span(queues_).first(count_), is_done).size();
}

void Backlog::note(const trace::Call& call, trace::Handle context) {
  using trace::Op;
  if (call.status != 0 || (call.flags & trace::flag::captured) != 0) return;
  const auto is_own = [&](const Queue& one) {
    return one.context == context && one.handle == call.queue;
  };
  // A wait does not cover what other threads submitted meanwhile.
  const auto is_covered = [&](const Queue& one) { return one.last_used <= call.begin; };
  const auto is_awaited = [&](const Queue& one) { return is_own(one) && is_covered(one); };
  switch (call.op) {
    case Op::kernel:
    case Op::copy:
    case Op::memset:
    case Op::other_work:
    case Op::launch_graph:
    case Op::queue_waits:
      if ((call.flags & trace::flag::blocking) != 0) {
        remove(is_awaited);
      } else {
        add(context, call.queue, call.end);
      }
      break;
    case Op::context_waits:
    case Op::unknown_call:
      add(context, 0, call.end);
      break;
    case Op::mark_queue:
      for (Queue& one : std::span(queues_).first(count_)) {
        if (one.mark == call.object) one.mark = 0;
        if (is_awaited(one)) one.mark = call.object;
      }
      break;
    case Op::destroy_queue:
      if (std::ranges::any_of(queues(), is_own)) add(context, 0, call.begin);
      remove(is_own);
      break;
    case Op::wait_queue:
      remove(is_awaited);
      break;
    case Op::wait_event:
      remove([&](const Queue& one) { return one.mark != 0 && one.mark == call.object; });
      break;
    case Op::wait_context:
    case Op::destroy_context:
      remove([&, meant = call.object != 0 ? call.object : context](const Queue& one) {
        return one.context == meant && is_covered(one) && call.queue == 0;
      });
      break;
    default:
      break;
  }
}

}  // namespace gputrace::interpose::sampling
