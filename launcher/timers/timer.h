// A timer in the program, and each time that it ran.
#pragma once

#include <optional>
#include <vector>

#include "launcher/timeline/timeline.h"
#include "launcher/timers/split.h"

namespace gputrace {

enum class TimerKind : std::uint8_t { cuda_event, opencl_event, host_clock };

struct Candidate;
struct Match;
struct Run;

/// The work submitted between a start and a stop.
struct WorkRange {
  WorkIndex first = 0;
  WorkIndex last = 0;

  [[nodiscard]] std::uint32_t size() const { return last - first; }
};

struct WorkCount {
  std::uint32_t all = 0;
  /// Kernels and graphs.
  std::uint32_t computing = 0;

  void add(const Work& work) {
    ++all;
    if (work.computes) ++computing;
  }
};

/// What the GPU really did for one run.
struct Truth {
  WorkCount work;
  /// The union of the work's intervals, and the time from its first start to its last end.
  std::optional<double> busy_ms;
  std::optional<double> span_ms;
  Nanos last_end = 0;

  /// The part of the work that the timer should wait for and does not.
  WorkCount missed;
  const Work* first_missed = nullptr;
  /// How long the GPU was busy with the rest.
  std::optional<double> covered_busy_ms;
  /// The longest kernel or copy among the missed work.
  const Activity* longest_missed = nullptr;
  /// When the last of the missed work ended.
  Nanos missed_end = 0;
  /// The innermost run that does wait for the last missed work. Valid only while runs are measured.
  const Run* missed_is_timed_by = nullptr;
};

struct HostError {
  double wall_ms = 0;
  /// The same, unless the clock counts CPU time.
  double clock_ms = 0;
  /// What the wall time would be with a wait at both ends.
  double true_ms = 0;
};

struct HostFacts {
  const Candidate* candidate = nullptr;
  bool counts_cpu_time = false;
  /// Earlier work that may still have been running at the start, and was waited for.
  WorkCount inherited;
  const Work* last_inherited = nullptr;
  /// A correct timer measures the work that this one misses.
  bool is_covered = false;
  /// These need GPU times. `shown` is the mean over the runs that went into the same printed number
  /// or, if none was printed, over all runs.
  std::optional<HostError> own;
  std::optional<HostError> shown;
};

struct Run {
  const Timeline* timeline = nullptr;
  const Stack* start_stack = nullptr;
  /// The call that ends the measurement.
  const Stack* stop_stack = nullptr;
  Nanos start_time = 0;
  Nanos stop_time = 0;
  std::uint32_t thread = 0;
  /// Absent when the run has no start.
  std::optional<WorkRange> range;
  /// The later of the two events, if it was recorded.
  const Mark* last_mark = nullptr;
  const Reading* reading = nullptr;
  /// The same interval was read again after it was found not ready.
  bool was_retried = false;

  /// Only for a host timer.
  std::optional<HostFacts> host;
  /// Its position among the runs that have the same two stacks and gave a value.
  std::uint32_t sample = 0;

  std::optional<double> reported_ms;
  /// The numbers that it went into, if any: the most telling one, and one with a wrong unit.
  const Match* printed = nullptr;
  const Match* mislabelled = nullptr;
  const std::string* printed_line = nullptr;
  Truth truth;
  /// Its parts add up to the time on the wall, which is `reported_ms` unless that is CPU time.
  std::optional<Split> split;
  /// The launch that failed inside it.
  const Failure* failure = nullptr;
  /// Enough is known to call the run right if no rule objects.
  bool is_verifiable = true;

  [[nodiscard]] TimerKind kind() const {
    if (host) return TimerKind::host_clock;
    return reading->api == Api::opencl ? TimerKind::opencl_event : TimerKind::cuda_event;
  }
};

struct Timer {
  TimerKind kind{};
  const Location* start = nullptr;
  const Location* stop = nullptr;
  std::vector<Run> runs;
  /// Of the innermost NVTX range that holds all its runs, or empty.
  std::string name;
};

/// Gathers runs into timers by where they start and stop, in the order of their first runs.
std::vector<Timer> group_runs(std::vector<Run> runs);

}  // namespace gputrace
