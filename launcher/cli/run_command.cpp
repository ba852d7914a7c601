// `gputrace program`.
#include "launcher/cli/commands.h"
#include "launcher/cli/conclusion.h"
#include "launcher/run/capture.h"
#include "launcher/run/monitor.h"
#include "launcher/support/scratch_folder.h"
#include "launcher/verdicts/own_numbers.h"
#include "trace/environment.h"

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

}  // namespace

Ending run_command(const Options& options) {
  Outputs outputs(options);
  const ScratchFolder folder;
  std::optional<TraceFile> trace;
  if (options.trace_path) trace.emplace(*options.trace_path, folder.path());

  const Ending ending = record(options, folder.path());
  // The program has already been given a report for each part that it asked to record.
  if (options.recording.capture_range == environment::on_request && !trace &&
      options.files.empty() && !options.gate)
    return ending;
  const auto gather = [&] {
    Evidence evidence = read_raw_folder(folder.path());
    evidence.add_user_code(options.user_code);
    keep_own_numbers(evidence);
    return evidence;
  };
  return conclude(ending, gather, outputs, trace, options);
}

}  // namespace gputrace
