// Reads the evidence from a trace of format 2.
#pragma once

#include <stdexcept>

#include "launcher/saved/trace_reader.h"
#include "launcher/timeline/evidence.h"

namespace gputrace {

/// A trace that is cut short gives what is whole, and a gap. Throws std::runtime_error, with the
/// cause, for one that is corrupt.
Evidence load_evidence(TraceReader& reader);

}  // namespace gputrace
