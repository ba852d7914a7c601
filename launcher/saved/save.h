// Writes the evidence as a trace of the newest format.
#pragma once

#include <system_error>

#include "launcher/timeline/evidence.h"

namespace gputrace {

/// Closes the descriptor. Throws std::system_error.
void save_trace(const Evidence& evidence, int descriptor);

}  // namespace gputrace
