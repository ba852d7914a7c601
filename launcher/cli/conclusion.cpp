#include "launcher/cli/conclusion.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "launcher/analysis/analysis.h"
#include "launcher/cli/console.h"
#include "launcher/verdicts/own_numbers.h"
#include "trace/rank.h"

namespace gputrace {
namespace {

int save_and_report(const std::function<Evidence()>& gather, Outputs& outputs,
                    const std::optional<TraceFile>& trace, const Options& options) {
  const auto rank = trace::rank_of_this_process();
  std::string failure;
  Report report;
  {
    const Progress progress("analysing");
    Evidence evidence = gather();
    if (rank && trace)
      evidence.launcher = {.host = host_name(), .rank = rank->number, .job_size = rank->job_size};
    // The evidence is saved first, so that it outlives a failure to judge it.
    try {
      if (trace) keep_own_values(evidence);
      if (trace) trace->save(evidence);
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
    report = judge(evidence, outputs.extras());
  }
  if (!failure.empty()) {
    const int status = outputs.write(report);
    tell(failure);
    return status != 0 ? status : own_failure_status;
  }
  if (!trace) return outputs.write(report);
  if (rank && rank->number == 0 && !options.quiet) {
    tell(fmt::format("read the report of all {} ranks with: gputrace report {}", rank->job_size,
                     trace->path().parent_path().string()));
  }
  return outputs.write(report, !rank);
}

}  // namespace

Ending conclude(Ending ending, const std::function<Evidence()>& gather, Outputs& outputs,
                const std::optional<TraceFile>& trace, const Options& options) {
  // A closed pipe must not kill gputrace, which would lose the other outputs and the exit status.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (ending.signal != 0 && ending.signal != SIGPIPE) {
    tell(fmt::format("the program was ended by signal {} ({})", ending.signal,
                     strsignal(ending.signal)));
  }
  int status = own_failure_status;
  try {
    status = save_and_report(gather, outputs, trace, options);
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return ending.signal == 0 && ending.status == 0 ? Ending{.status = status} : ending;
}

}  // namespace gputrace
