// The places that a report goes to, and the gate that it must pass.
#pragma once

#include <map>

#include "launcher/analysis/analysis.h"
#include "launcher/cli/options.h"
#include "launcher/cli/output_file.h"
#include "launcher/cli/suppressions.h"

namespace gputrace {

class Outputs {
 public:
  /// Claims the files and reads the suppressions. Throws UsageError.
  explicit Outputs(const Options& options);

  [[nodiscard]] Extras extras() const;

  /// Moves the findings that match a suppression to the report's `suppressed` list.
  void suppress(Report& report) const;

  /// Returns the status that gputrace ends with, unless the program has failed. If one output
  /// cannot be written, the others still are.
  int write(Report& report, bool to_stderr = true);

 private:
  const Options& options_;
  std::vector<Suppression> suppressions_;
  std::map<Format, OutputFile> files_;
};

}  // namespace gputrace
