// What `verify` adds to the evidence: the program's other runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/plan.h"

namespace gputrace {

struct OutputStream {
  /// "stdout", "stderr" or a result file's path.
  std::string name;
  /// What an OutputFilter kept.
  std::string text;

  [[nodiscard]] bool is_a_file() const { return name != "stdout" && name != "stderr"; }
};

/// What a replay did to the runs of one timer.
struct ChangedTimer {
  /// A position in Evidence::processes, and the times of the timer's first run.
  std::uint32_t process = 0;
  Nanos start = 0;
  Nanos stop = 0;
  /// The range of the factors by which its runs were stretched, as the program may see them.
  double least = 1;
  double most = 1;
  /// Some of its runs are faulty, and got their true lengths.
  bool is_corrected = false;
  /// For some of those the true length is unknown, so they were only made longer.
  bool has_guessed_lengths = false;
  /// Whether some runs have no fault, and whether any of those changed to make room for others.
  bool has_sound_runs = true;
  bool is_displaced = false;
};

struct Rerun {
  /// Saved traces hold these values. The traced run is listed only for the way it ended.
  enum class Kind : std::uint8_t {
    traced,
    alone,
    with_waits,
    cold_cache,
    // The next three are replays. `stretched` starts from the lengths of `true_lengths`.
    true_lengths,
    stretched,
    same_clocks,
    inspected,
  };

  Kind kind{};
  int status = 0;
  /// The signal that ended it, or zero.
  int signal = 0;
  std::vector<OutputStream> output;
  /// What happened at each place in its plan.
  std::vector<trace::PlaceReport> places;
  /// What was found at those that are launches.
  std::vector<trace::LaunchReport> launches;

  /// For a replay: the floats that it formatted, and the changed timers that it read.
  std::vector<trace::SeenValue> values;
  std::vector<ChangedTimer> timers;
  /// It did other work than the traced run, as a harness that adapts to its timer does.
  bool took_another_path = false;

  [[nodiscard]] bool has_failed() const { return status != 0 || signal != 0; }
  /// If an added wait timed out, the time that it wasted is in the run's numbers.
  [[nodiscard]] bool has_timed_out() const {
    return std::ranges::count(places, trace::PlaceOutcome::timed_out,
                              &trace::PlaceReport::outcome) > 0;
  }
  [[nodiscard]] bool is_a_replay() const {
    return kind >= Kind::true_lengths && kind <= Kind::same_clocks;
  }
};

}  // namespace gputrace
