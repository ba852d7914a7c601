// Reads a trace of format 1, which holds a report and not the evidence for it.
#pragma once

#include <stdexcept>

#include "launcher/saved/trace_reader.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// A trace that is cut short gives what is whole, and a gap. Throws std::runtime_error, with the
/// cause, for one that is corrupt.
Report read_saved_verdicts(TraceReader& reader, bool with_picture);

}  // namespace gputrace
