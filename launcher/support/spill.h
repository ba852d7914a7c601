// Keeps the arrays that grow with a run out of memory. Past a budget they lie in temporary files,
// of which only the pages in use stay mapped, so the kernel can take the rest back at any time.
#pragma once

#include <cstddef>

namespace gputrace::spill {

inline constexpr std::size_t smallest_block = std::size_t{1} << 20U;

/// Null for a size under `smallest_block`, and if there is no room.
void* allocate(std::size_t size) noexcept;

/// Returns false for memory that `allocate` did not give.
bool release(void* memory) noexcept;

}  // namespace gputrace::spill
