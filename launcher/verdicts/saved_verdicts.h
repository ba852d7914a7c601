// Reads a trace of format 1, which holds a report and not the evidence for it.
#pragma once

#include <stdexcept>

#include "launcher/saved/trace_reader.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// For a truncated trace, returns the complete items and adds a gap. Throws std::runtime_error,
/// with the cause, for a corrupt trace.
Report read_saved_verdicts(TraceReader& reader, bool with_picture);

}  // namespace gputrace
