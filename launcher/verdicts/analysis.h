// Runs the stages, from the evidence through timelines, timers, claims and rules to a report.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// What a command asks of a report on saved evidence.
struct ReportOptions {
  bool with_picture = false;
  /// Besides the globs that the run itself was given.
  std::vector<std::string> user_code;
};

/// The picture is needed only by the outputs that draw a timeline.
Report judge(const Evidence& evidence, bool with_picture = false);

/// Judges a trace of format 2 or 3 afresh, and gives the verdicts that one of format 1 has saved.
/// Throws std::runtime_error, with the cause, for a file that is corrupt, foreign or newer.
Report report_on_trace(const std::filesystem::path& file, const ReportOptions& options);

}  // namespace gputrace
