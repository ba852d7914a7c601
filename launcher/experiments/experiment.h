// An experiment is a further run of the program, with something changed. Each is a file, which says
// what it changes and what its result shows, and a row in experiment.cpp.
//
// `verify` judges the runs so far, makes the first experiment that could still show something, and
// judges again. The results are evidence, so a saved trace gives the same verdicts.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "launcher/experiments/script.h"
#include "launcher/verdicts/judged_run.h"

namespace gputrace {

/// What the user has asked for, and what `verify` knows besides the evidence.
struct ExperimentOptions {
  bool cold_cache = false;
  bool count_work = false;
  /// No run may print false numbers, so timers must not be changed.
  bool forbids_replay = false;
  /// Of the traced run.
  Nanos run_length = 0;
};

/// What the interposer is to do. With no places and no script, the program runs without it.
struct Setup {
  /// Sorted by fingerprint.
  std::vector<trace::PlannedPlace> places;
  std::optional<Script> script;
};

struct Experiment {
  Rerun::Kind kind;
  /// Completes "the run": "with waits".
  std::string_view how;
  /// The JSON key under which its runs are counted.
  std::string_view key;
  /// Nothing if the run could show nothing.
  std::optional<Setup> (*plan)(const JudgedRun& run, const ExperimentOptions& options) = nullptr;
  /// Adds to the report what such runs have shown. It is called even if there were none.
  void (*conclude)(JudgedRun& run) = nullptr;
  /// It measures real times, so `--repeat` repeats it.
  bool is_repeated = true;
  /// The option by which the user asks for it. It then does not count towards the limit on runs.
  bool ExperimentOptions::* asked_for_by = nullptr;
};

/// In the order in which they are made, and concluded.
std::span<const Experiment* const> all_experiments();

/// It does nothing unless `verify` made the evidence.
void conclude_experiments(JudgedRun& run);

}  // namespace gputrace
