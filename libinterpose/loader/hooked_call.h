// One call of an API function, on its way from a hook to the real one.
//
// The functions take only integers and pointers, fourteen at most. Both calling conventions
// let one signature of fourteen words forward any of them, whichever header declared it.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "libinterpose/recorder.h"

#define GPUTRACE_WORDS                                                                            \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, \
      Word m, Word n

namespace gputrace::interpose {

using Word = std::uintptr_t;
using Arguments = std::array<Word, 14>;

/// The position of an argument.
using Position = std::uint8_t;
inline constexpr Position absent = 0xff;

template <class Result>
struct HookedCall {
  void* real;
  CallSite caller;
  Arguments arguments;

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

  [[nodiscard]] Result run() const {
    return std::apply(reinterpret_cast<Result (*)(GPUTRACE_WORDS)>(real), arguments);
  }
  Result run(Recorder& recorder) const {
    return recorder.forward([this] { return run(); });
  }
};

}  // namespace gputrace::interpose
