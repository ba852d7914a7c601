// Makes the whole report on some evidence, or on a saved trace.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "launcher/verdicts/report.h"

namespace gputrace {

/// The parts of a report that only some outputs need.
struct Extras {
  bool picture = false;
  bool lines = false;
  /// The source around those lines, which a saved trace mostly lacks.
  bool context = false;
};

/// What a command asks of a report on saved evidence.
struct ReportOptions {
  Extras extras;
  /// Besides the globs that the run itself was given.
  std::vector<std::string> user_code;
};

Report judge(const Evidence& evidence, Extras extras = {});

/// Judges a trace of format 2 or later afresh, and gives the verdicts that one of format 1 has
/// saved. Throws std::runtime_error, with the cause, for a file that is corrupt, foreign or newer.
Report report_on_trace(const std::filesystem::path& file, const ReportOptions& options);

}  // namespace gputrace
