// Folds recursive frames, since a branching recursion would give a different stack for each leaf.
#pragma once

#include <algorithm>
#include <span>

namespace gputrace::interpose {

/// Of a function that is on the stack more than a dozen times, keeps only the innermost frame.
/// Frameworks pass through one dispatcher a few times, and those stacks stay whole.
template <class Frame, class Function>
std::span<Frame> fold_recursion(std::span<Frame> frames, Function Frame::* function) {
  constexpr std::ptrdiff_t most_repeats = 12;
  for (std::size_t i = 0; i + most_repeats < frames.size(); ++i) {
    const std::span<Frame> outer = frames.subspan(i + 1);
    if (std::ranges::count(outer, frames[i].*function, function) < most_repeats) continue;
    frames = frames.first(frames.size() -
                          std::ranges::remove(outer, frames[i].*function, function).size());
  }
  return frames;
}

}  // namespace gputrace::interpose
