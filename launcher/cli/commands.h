// What each command does. All may throw UsageError. Those that run a program return an Ending, and
// the others an exit status.
#pragma once

#include "launcher/cli/options.h"
#include "launcher/run/program.h"

namespace gputrace {

Ending run_command(const Options& options);
Ending verify_command(const Options& options);
int report_command(const Options& options);
int compare_command(const Options& options);
Ending race_command(const Options& options);
int clocks_command(const Options& options);
int explain_command(const Options& options);
int doctor_command();

}  // namespace gputrace
