// PyTorch runs a backward pass on a thread of its own, whose stacks hold none of the user's lines.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

bool is_in_backward_pass(const Stack& stack);

class BackwardPasses {
 public:
  BackwardPasses(const Timeline& timeline, const Sources& sources);

  /// The line that had started a pass by that time, if the thread is one that runs them.
  [[nodiscard]] const Location* caller_at(std::uint32_t thread, Nanos time) const;

 private:
  const Location* find_caller(const Stack* last, const Sources& sources);

  std::set<std::uint32_t> threads_;
  /// When each pass began, and who called it.
  std::vector<std::pair<Nanos, const Location*>> passes_;
  /// Callers that are in no stack.
  std::deque<Location> found_in_source_;
};

}  // namespace gputrace
