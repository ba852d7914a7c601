// One call of a driver function.
#pragma once

#include <cuda.h>

#include "libinterpose/cuda/entry_points.h"
#include "libinterpose/loader/hooked_call.h"
#include "libinterpose/loader/hooks.h"

namespace gputrace::interpose::cuda {

struct Launch {
  Word function = 0;
  std::uint64_t blocks = 0;
  std::uint64_t threads_in_block = 0;
};

struct Invocation : HookedCall<CUresult> {
  const Entry& entry;

  /// Gives stream 0 the meaning that it has in this entry point.
  [[nodiscard]] trace::Handle queue(Word stream) const {
    if (stream != 0) return stream;
    return entry.per_thread ? trace::per_thread_queue : trace::legacy_queue;
  }
  [[nodiscard]] trace::Handle queue() const { return queue(word_or_zero(entry.stream)); }

  /// All zeros unless it launches a kernel, and its arguments give the sizes.
  [[nodiscard]] Launch launch() const {
    const auto volume = [](std::uint64_t x, std::uint64_t y, std::uint64_t z) { return x * y * z; };
    if (entry.meaning == Meaning::launch && entry.size != absent) {
      const auto at = [&](int i) { return integer(static_cast<Position>(entry.size + i)); };
      return {arguments[0], volume(at(0), at(1), at(2)), volume(at(3), at(4), at(5))};
    }
    const auto* const given = pointer<const CUlaunchConfig>(0);
    if (entry.meaning != Meaning::launch_configured || given == nullptr) return {};
    return {arguments[1], volume(given->gridDimX, given->gridDimY, given->gridDimZ),
            volume(given->blockDimX, given->blockDimY, given->blockDimZ)};
  }
};

/// Runs the call of a hook whose subject is an Entry, and records what it means.
Word intercept(const Hook& hook, const Word* frame, const Word* registers);

}  // namespace gputrace::interpose::cuda
