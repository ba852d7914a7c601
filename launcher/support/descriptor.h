// File descriptors.
#pragma once

#include <string_view>

namespace gputrace {

/// Writes everything, waiting if the descriptor is non-blocking. On failure errno holds the cause.
bool write_all(int descriptor, std::string_view bytes);

/// Keeps gputrace's own files off descriptors 0 to 2 if it was started with those closed. The
/// program still finds them closed.
void reserve_standard_descriptors();

}  // namespace gputrace
