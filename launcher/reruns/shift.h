// Tells whether a change to the program's runs has moved a number, or noise has.
#pragma once

#include <cstdint>
#include <span>

#include "launcher/output/digits.h"

namespace gputrace {

struct Shift {
  enum class Kind : std::uint8_t { none, unclear, beyond_noise };
  Kind kind = Kind::unclear;
  /// The changed runs' median over the others'.
  double factor = 1;
  /// It is large enough for one run of each kind, were it not for their noise.
  bool is_large = false;

  /// One or more, whichever way it went.
  [[nodiscard]] double size() const { return factor < 1 ? 1 / factor : factor; }
};

/// Each list has one number at least. `traced` is a further, rougher sample of the unchanged
/// program, which shows the noise when there are few.
Shift shift_of(Number traced, std::span<const Number> unchanged, std::span<const Number> changed);

}  // namespace gputrace
