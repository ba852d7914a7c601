// PyTorch runs a backward pass on a thread of its own, whose stacks hold none of the user's lines.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

class BackwardPasses {
 public:
  BackwardPasses(const Timeline& timeline, const Sources& sources);

  /// The stack's site or, in a backward pass, the line that had started one by that time.
  const Location& place_of(const Stack& stack, Nanos time);

 private:
  bool is_in_pass(const Stack& stack);
  const Location* find_caller(const Stack* last, const Sources& sources);

  std::unordered_map<const Stack*, bool> is_in_pass_;
  /// When each pass began, and who called it.
  std::vector<std::pair<Nanos, const Location*>> passes_;
  /// Callers that are in no stack.
  std::deque<Location> found_in_source_;
};

}  // namespace gputrace
