// Makes the runs of `verify`, each with the same environment, input and result files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "launcher/run/preload.h"
#include "launcher/verify/originals.h"
#include "launcher/verify/plan.h"
#include "launcher/verify/supervisor.h"

namespace gputrace {

/// Its runs throw what Supervisor::run does.
class Runner {
 public:
  /// The traced run is recorded in `folder`, and the others get folders within it. Throws
  /// NeedsTerminal.
  Runner(std::vector<std::string> command, Recording recording,
         const std::filesystem::path& folder);

  /// Only this run's output is shown.
  Ending run_traced(const Supervisor& supervisor);
  /// Call it with what was read of that run. Returns the result files that cannot be put back.
  std::vector<std::string> take_results(std::span<const OutputStream> output);

  Rerun rerun(Rerun::Kind kind, Plan& plan, const Supervisor& supervisor);
  /// The end of what the last run wrote to stderr.
  [[nodiscard]] std::vector<std::string> last_errors() const;

  /// For when the last run has not succeeded.
  void leave_first_results() const { originals_.put_back_first_results(); }

 private:
  void restore_environment() const;

  std::vector<std::string> command_;
  Recording recording_;
  std::filesystem::path folder_;
  std::filesystem::path rerun_folder_;
  std::vector<std::string> environment_;
  ReplayedInput input_;
  Originals originals_;
  /// Without their texts.
  std::vector<OutputStream> result_files_;
};

}  // namespace gputrace
