// One call of a driver function, on its way from a hook to the driver.
//
// Driver functions take only integers and pointers, eleven at most. The x86-64 calling convention
// lets one signature of eleven words forward any of them, whichever header declared it.
#pragma once

#include <cuda.h>

#include <array>
#include <tuple>

#include "libinterpose/cuda/entry_points.h"
#include "libinterpose/recorder.h"

namespace gputrace::interpose::cuda {

using Word = std::uintptr_t;
using DriverFunction = CUresult(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Invocation {
  const Entry& entry;
  DriverFunction* real;
  const Word* return_slot;
  std::array<Word, 11> arguments;

  template <class Target>
  [[nodiscard]] Target* pointer(Position position) const {
    return reinterpret_cast<Target*>(arguments[position]);
  }
  /// The upper half of a word that carries a 32-bit argument is undefined.
  [[nodiscard]] std::uint32_t integer(Position position) const {
    return static_cast<std::uint32_t>(arguments[position]);
  }
  [[nodiscard]] Word word_or_zero(Position position) const {
    return position == absent ? 0 : arguments[position];
  }
  /// Gives stream 0 the meaning that it has in this entry point.
  [[nodiscard]] trace::Handle queue(Word stream) const {
    if (stream != 0) return stream;
    return entry.per_thread ? trace::per_thread_queue : trace::legacy_queue;
  }
  [[nodiscard]] trace::Handle queue() const { return queue(word_or_zero(entry.stream)); }

  [[nodiscard]] CUresult run() const { return std::apply(real, arguments); }
  CUresult run(Recorder& recorder) const {
    return recorder.forward([this] { return run(); });
  }
};

/// Runs the call and records what it means.
CUresult intercept(Invocation& invocation);

}  // namespace gputrace::interpose::cuda
