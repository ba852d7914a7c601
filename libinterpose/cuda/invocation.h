// One call of a driver function.
#pragma once

#include <cuda.h>

#include "libinterpose/cuda/entry_points.h"
#include "libinterpose/loader/hooked_call.h"

namespace gputrace::interpose::cuda {

struct Invocation : HookedCall<CUresult> {
  const Entry& entry;

  /// Gives stream 0 the meaning that it has in this entry point.
  [[nodiscard]] trace::Handle queue(Word stream) const {
    if (stream != 0) return stream;
    return entry.per_thread ? trace::per_thread_queue : trace::legacy_queue;
  }
  [[nodiscard]] trace::Handle queue() const { return queue(word_or_zero(entry.stream)); }
};

/// Runs the call and records what it means.
CUresult intercept(Invocation& invocation);

}  // namespace gputrace::interpose::cuda
