// Applies the rules to the runs behind each claim, and to the runs that were not printed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/counts/work_counter.h"
#include "launcher/timers/measure/measurements.h"
#include "launcher/verdicts/objections.h"
#include "launcher/verdicts/verdict.h"

namespace gputrace {

/// What the rules make of one claim.
struct Outcome : Grounds {
  std::optional<std::size_t> timer;
  /// Its tie stands: no other runs that fit as well would give another verdict.
  bool is_proved = false;
  std::optional<double> corrected;
  bool is_slowed = false;
  std::optional<double> untraced;
  /// For a number that is meant to be the host's time, the GPU's time for the same work.
  std::optional<double> gpu_ms;
  /// Its runs were chosen by how a replay moved it, and not by a formula.
  bool is_by_replay = false;
  /// The program has printed `corrected` itself, in a replay.
  bool was_printed = false;
  /// The fault is in the program's arithmetic, and not in the timer's runs.
  bool is_in_arithmetic = false;
  CheckedWork work;
};

struct Judgements {
  /// One for each claim.
  std::vector<Outcome> outcomes;
  std::vector<RuleResult> results;
  /// For each timer, whether its number is meant to include set-up or host work.
  std::vector<bool> is_meant_to_idle;
  /// limits::runs_of_running_means left some rows of a running mean unjudged.
  bool is_cut_short = false;
};

Judgements judge_usages(const Claims& claims, const Measurements& measured, WorkCounter& counter);

}  // namespace gputrace
