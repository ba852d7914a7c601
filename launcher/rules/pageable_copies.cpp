// Most of a timer is copies that the driver stages through pinned memory of its own.
#include <fmt/format.h>

#include "launcher/rules/slow_work.h"
#include "launcher/rules/words.h"

namespace gputrace::pageable_copies {
namespace {

Advice advise(const Timer& timer) {
  const auto [runs, share] = dominance_of(
      timer,
      [](const Activity& activity, const Timeline& /*timeline*/) { return activity.is_pageable; });
  return {
      runs,
      {.title = "most of the timer is copies from or to pageable memory",
       .message =
           fmt::format("They take {} of the time, and the host waits for each.", percent(share, 1)),
       .fix =
           timer.stop->is_python
               ? "pin the host's memory, as with pin_memory=True, and copy with non_blocking=True"
               : "allocate the host's memory with cudaMallocHost, and copy with cudaMemcpyAsync"}};
}

}  // namespace

extern const Rule rule{.name = "pageable-copies", .advise = advise};

}  // namespace gputrace::pageable_copies
