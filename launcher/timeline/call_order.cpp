#include "launcher/timeline/call_order.h"

#include <algorithm>
#include <queue>

namespace gputrace {

void for_each_by_begin(const trace::Batches<trace::ThreadCall>& calls,
                       const std::function<void(const trace::ThreadCall&)>& visit) {
  /// When a batch's next call began, and which batch it is.
  using Turn = std::pair<trace::Nanos, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (std::size_t i = 0; i < calls.all.size(); ++i) turns.emplace(calls.all[i].begin, i);

  struct Cursor {
    std::vector<trace::ThreadCall> calls;
    std::size_t next = 0;
  };
  std::vector<Cursor> cursors(calls.all.size());
  while (!turns.empty()) {
    const std::size_t batch = turns.top().second;
    turns.pop();
    auto& [own, next] = cursors[batch];
    if (own.empty()) {
      own = calls.all[batch].read();
      if (!std::ranges::is_sorted(own, {}, &trace::Call::begin))
        std::ranges::stable_sort(own, {}, &trace::Call::begin);
    }
    while (next < own.size() && (turns.empty() || Turn(own[next].begin, batch) < turns.top()))
      visit(own[next++]);
    if (next < own.size()) {
      turns.emplace(own[next].begin, batch);
    } else {
      cursors[batch] = {};
    }
  }
}

}  // namespace gputrace
