// Makes the runs of `verify`. Only the first, the traced run, changes the user's files. Each later
// one is isolated, and starts from the same environment, input and files as that did.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "launcher/experiments/experiment.h"
#include "launcher/isolation/isolation.h"
#include "launcher/run/preload.h"
#include "launcher/verify/originals.h"
#include "launcher/verify/supervisor.h"

namespace gputrace {

struct CannotIsolate : std::runtime_error {
  explicit CannotIsolate(const std::string& cause);
};

/// Its runs throw what Supervisor::run does.
class Runner {
 public:
  /// The traced run is recorded in `folder`, and the others get folders within it. With
  /// `is_in_place` none is isolated. Throws NeedsTerminal or CannotIsolate.
  Runner(std::vector<std::string> command, Recording recording, const std::filesystem::path& folder,
         bool is_in_place);

  /// Only this run's output is shown.
  Ending run_traced(const Supervisor& supervisor);
  /// The same, with its output kept for last_errors.
  Ending run_traced_unseen(const Supervisor& supervisor);
  [[nodiscard]] bool has_written_files() const { return !watched_.empty(); }
  /// Call it before the later runs. Returns the files that they will not see as they were.
  std::vector<std::filesystem::path> prepare_reruns();

  Rerun rerun(Rerun::Kind kind, const Setup& setup, const Supervisor& supervisor);
  /// The end of what the last run wrote to stderr.
  [[nodiscard]] std::vector<std::string> last_errors() const;

  /// The files that are no longer as the traced run left them.
  [[nodiscard]] const std::set<std::filesystem::path>& changed_files() const { return changed_; }

 private:
  void restore_environment() const;
  [[nodiscard]] pid_t start_isolated(const Redirections& redirections, const sigset_t& mask) const;

  std::vector<std::string> command_;
  Recording recording_;
  std::filesystem::path folder_;
  std::filesystem::path rerun_folder_;
  std::optional<Isolation> isolation_;
  std::vector<std::string> environment_;
  ReplayedInput input_;
  std::filesystem::file_time_type began_;
  std::optional<Originals> originals_;
  /// Those that the traced run wrote.
  std::vector<std::filesystem::path> watched_;
  std::set<std::filesystem::path> changed_;
};

}  // namespace gputrace
