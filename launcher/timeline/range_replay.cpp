#include "launcher/timeline/range_replay.h"

namespace gputrace {

void RangeReplay::open(const trace::ThreadCall& call) {
  Timeline& timeline = builder_.timeline;
  Thread& thread = threads_[call.tid];
  const Range* outer = thread.latest;
  while (outer != nullptr && outer->end != never) outer = outer->outer;

  const std::string name = builder_.process.text(static_cast<trace::Id>(call.object));
  Range& range =
      timeline.ranges.emplace_back(Range{.begin = call.begin,
                                         .name = &*timeline.range_names.insert(name).first,
                                         .first_work = builder_.next_work(),
                                         .thread = call.tid,
                                         .outer = outer});
  thread.latest = &range;
  if (call.queue == 0) {
    thread.pushed.push_back(&range);
  } else {
    started_[call.queue] = &range;
  }
}

void RangeReplay::forget_open_ranges() {
  threads_.clear();
  started_.clear();
}

void RangeReplay::close(const trace::ThreadCall& call) {
  Range* range = nullptr;
  if (std::vector<Range*>& pushed = threads_[call.tid].pushed; call.queue == 0 && !pushed.empty()) {
    range = pushed.back();
    pushed.pop_back();
  } else if (const auto started = started_.extract(call.queue)) {
    range = started.mapped();
  }
  if (range == nullptr) return;
  range->end = call.begin;
  range->last_work = builder_.next_work();
}

}  // namespace gputrace
