// All that is known of a run. A report is made from this alone, and `-o` saves it.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "launcher/symbols/symbolizer.h"
#include "launcher/timeline/conditions.h"
#include "launcher/timeline/gap.h"
#include "launcher/timeline/reruns.h"
#include "launcher/timeline/sources.h"

namespace gputrace {

struct JobProcess {
  std::string host;
  int pid = 0;
  std::optional<int> rank;
  /// The number of ranks in its job.
  int job_size = 1;
  /// Turns its times into nanoseconds since 1970.
  Nanos clock_offset = 0;
};

struct RecordedProcess {
  JobProcess identity;
  trace::Process records;
  Stacks stacks;
  /// If recording stopped early, when. Nothing after that is to be trusted.
  Nanos recorded_until = never;
  bool is_still_running = false;
  /// A saved trace ended among its records.
  bool is_truncated = false;
};

struct Evidence {
  std::vector<RecordedProcess> processes;
  std::vector<OutputStream> output;
  /// The floats that any process formatted or divided, in the order of time.
  std::vector<trace::SeenValue> values;
  ConditionLog conditions;
  Sources sources;
  /// Those that no process's records show.
  std::vector<Gap> gaps;
  /// Globs of files that count as the user's, wherever they are installed.
  std::vector<std::string> user_code;
  /// If gputrace itself ran as one rank of a job. It accounts for a rank that used no GPU.
  std::optional<JobProcess> launcher;

  /// Empty unless `verify` made the run.
  std::vector<Rerun> reruns;

  /// One of these two owns the stacks.
  std::unique_ptr<Symbolizer> symbolizer;
  std::deque<Stack> saved_stacks;

  /// Takes what a raw file holds.
  void add_process(trace::Process records);

  /// Adds to `user_code`, before the evidence is judged.
  void add_user_code(std::span<const std::string> globs);

  /// `gaps`, and one for each binary that has been needed so far and has changed since it ran.
  [[nodiscard]] std::vector<Gap> all_gaps() const;
};

std::string host_name();

ConditionLog conditions_in(const std::filesystem::path& raw_folder);

/// Reads the result files among those that the folder lists, and adds them to the output.
void add_result_files(const std::filesystem::path& raw_folder, Evidence& evidence);

/// Gathers the evidence in a folder of raw files. Throws if it cannot be read.
Evidence read_raw_folder(const std::filesystem::path& folder);

}  // namespace gputrace
