// What follows the program's last run: the trace is saved, the report written and the gate applied.
#pragma once

#include <functional>
#include <optional>

#include "launcher/cli/outputs.h"
#include "launcher/cli/trace_file.h"
#include "launcher/run/program.h"

namespace gputrace {

/// Takes the program's exit status or signal, and returns the one that gputrace should end with.
Ending conclude(Ending ending, const std::function<Evidence()>& gather, Outputs& outputs,
                const std::optional<TraceFile>& trace, const Options& options);

}  // namespace gputrace
