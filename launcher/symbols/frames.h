// The frames of a stack. Stacks share most of theirs, so each holds only their numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <tuple>

#include "launcher/support/numbering.h"
#include "launcher/symbols/location.h"

namespace gputrace {

/// Within one stack, no two have the same address or the same depth.
struct StackFrame : Location {
  /// How many callers it has.
  std::uint32_t depth = 0;

  [[nodiscard]] auto identity() const { return std::tuple(fields(), depth); }
};

/// Those of all stacks. They last as long as the process.
inline Numbering<StackFrame>& all_frames() {
  static Numbering<StackFrame> all;
  return all;
}

class FrameIterator {
 public:
  using value_type = StackFrame;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::bidirectional_iterator_tag;

  FrameIterator() = default;
  explicit FrameIterator(const std::uint32_t* number) : number_(number) {}

  const StackFrame& operator*() const { return all_frames()[*number_]; }
  const StackFrame* operator->() const { return &**this; }
  FrameIterator& operator++() { return *this = FrameIterator(number_ + 1); }
  FrameIterator& operator--() { return *this = FrameIterator(number_ - 1); }
  FrameIterator operator++(int) { return FrameIterator(number_++); }
  FrameIterator operator--(int) { return FrameIterator(number_--); }
  bool operator==(const FrameIterator&) const = default;

 private:
  const std::uint32_t* number_ = nullptr;
};

/// Innermost first.
using Frames = std::ranges::subrange<FrameIterator>;

}  // namespace gputrace
