// What the host and the GPU did, for drawing.
#pragma once

#include <string>
#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// Saved traces store the numeric values of this enum, so they must not change.
enum class SliceKind : std::uint8_t { submission, wait, overhead, range, kernel, copy, timer };

struct Slice {
  Nanos begin = 0;
  Nanos end = 0;
  std::uint32_t process = 0;
  /// The thread or, for a kernel or a copy, the queue.
  std::uint32_t lane = 0;
  /// A position in Picture::names.
  std::uint32_t name = 0;
  /// One more than the position of its work in the process, or zero. It ties a submission to what
  /// the GPU did for it.
  std::uint32_t work = 0;
  SliceKind kind{};
};

struct Picture {
  std::vector<std::string> names;
  std::vector<Slice> slices;
};

Picture draw(std::span<const Timeline* const> timelines);

}  // namespace gputrace
