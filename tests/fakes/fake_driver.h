// What the fake driver tells the fake CUPTI.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fake {

/// Times are nanoseconds on CLOCK_REALTIME, as CUPTI's are.
struct Submitted {
  enum class Kind : std::uint8_t { kernel, download, upload, device_copy, memset };
  Kind kind;
  std::uint64_t start;
  std::uint64_t end;
  unsigned blocks = 0;
};

/// Called within each submitting call.
using Observer = void (*)(const Submitted* work, std::size_t count);

extern "C" void fake_observe(Observer observer);
extern "C" std::uint64_t fake_now();
extern "C" bool fake_was_reset();

}  // namespace fake
