// `gputrace program`.
#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "launcher/cli/commands.h"
#include "launcher/cli/console.h"
#include "launcher/cli/outputs.h"
#include "launcher/cli/trace_file.h"
#include "launcher/run/capture.h"
#include "launcher/run/monitor.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/verdicts/analysis.h"
#include "trace/rank.h"

namespace gputrace {
namespace {

Ending record(const Options& options, const std::filesystem::path& folder) {
  prepare_environment(folder, options.recording);
  const Monitor monitor(folder);
  Capture capture(folder);
  const Ending ending =
      run_program(options.operands, options.recording.no_capture ? Redirections() : capture.start(),
                  [&] { capture.read_files(); });
  capture.finish();
  return ending;
}

int conclude(const std::filesystem::path& folder, Outputs& outputs,
             const std::optional<TraceFile>& trace, const Options& options) {
  const auto rank = trace::rank_of_this_process();
  std::string failure;
  Report report;
  {
    const Progress progress("analysing");
    Evidence evidence = read_raw_folder(folder);
    evidence.add_user_code(options.user_code);
    if (rank && trace)
      evidence.launcher = {.host = host_name(), .rank = rank->number, .job_size = rank->job_size};
    // The evidence is saved first, so that it outlives a failure to judge it.
    try {
      if (trace) trace->save(evidence);
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
    report = judge(evidence, outputs.need_picture());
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

Ending run_command(const Options& options) {
  Outputs outputs(options);
  const ScratchFolder folder;
  std::optional<TraceFile> trace;
  if (options.trace_path) trace.emplace(*options.trace_path, folder.path());

  const Ending ending = record(options, folder.path());
  // A reader that has gone must not cost the other outputs, or the program's exit status.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (ending.signal != 0 && ending.signal != SIGPIPE) {
    tell(fmt::format("the program was ended by signal {} ({})", ending.signal,
                     strsignal(ending.signal)));
  }
  int status = own_failure_status;
  try {
    status = conclude(folder.path(), outputs, trace, options);
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return ending.signal == 0 && ending.status == 0 ? Ending{.status = status} : ending;
}

}  // namespace gputrace
