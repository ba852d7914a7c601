#include "launcher/timers/discover/one_line.h"

#include <algorithm>

namespace gputrace {
namespace {

/// The frame of `read` whose line has also submitted the work, or null.
const StackFrame* shared_line(const Stack& read, const Stack& work) {
  const SitePair sites = where_they_part(read, work);
  return sites.share_function && sites.start->is_same_line(*sites.stop) ? sites.start : nullptr;
}

/// Whether the read is in a callback that a package runs under `line`. A line such as
/// `trainer.fit()` contains all the work and all such reads, but is not a timer.
bool is_called_back(const Stack& read, const StackFrame& line) {
  return std::ranges::any_of(read.frames_from(read.site()), [&](const StackFrame& frame) {
    return frame.depth > line.depth && frame.role == Role::package;
  });
}

/// Whether the reads alternate between two stacks, at least twice each.
bool take_turns(std::span<const ClockRead* const> reads) {
  for (std::size_t i = 2; i < reads.size(); ++i) {
    if (reads[i]->stack != reads[i - 2]->stack) return false;
  }
  return reads.size() >= 4 && reads[0]->stack != reads[1]->stack;
}

/// Whether the line always submits more work after a start than after the matching stop.
bool enclose_own_work(std::span<const ClockRead* const> reads, const Timeline& timeline) {
  std::unordered_map<const Stack*, bool> is_own;
  const auto own_work_after = [&](std::size_t read, std::size_t most) {
    const std::size_t last =
        std::min(reads[read]->next_work + most,
                 read + 1 < reads.size() ? reads[read + 1]->next_work : timeline.work.size());
    std::size_t count = 0;
    for (std::size_t i = reads[read]->next_work; i < last; ++i) {
      const auto [known, is_new] = is_own.try_emplace(timeline.work[i].stack);
      if (is_new) known->second = shared_line(*reads[0]->stack, *known->first) != nullptr;
      count += known->second ? 1U : 0U;
    }
    return count;
  };
  for (std::size_t start = 0; start + 1 < reads.size(); start += 2) {
    // Limit the scan: the work after a stop may last until the program ends, and there may be
    // thousands of such lines.
    const std::size_t most =
        std::size_t{2} * (reads[start + 1]->next_work - reads[start]->next_work) + 16;
    if (own_work_after(start, most) <= own_work_after(start + 1, most)) return false;
  }
  return true;
}

}  // namespace

std::optional<Stack> line_that_times_itself(std::span<const ClockRead* const> reads,
                                            const Timeline& timeline) {
  if (reads.size() < 2 || reads[0]->next_work == reads[1]->next_work) return std::nullopt;
  const Stack& stack = *reads[0]->stack;
  const StackFrame* const line = shared_line(stack, *timeline.work[reads[0]->next_work].stack);
  if (line == nullptr || is_called_back(stack, *line) ||
      !(take_turns(reads) || enclose_own_work(reads, timeline)))
    return std::nullopt;
  return Stack(stack.frames_from(*line));
}

}  // namespace gputrace
