// A timer in the program, and each time that it ran.
#pragma once

#include <optional>
#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

enum class TimerKind : std::uint8_t { cuda_event };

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
};

/// What the GPU really did for one run.
struct Truth {
  WorkCount work;
  /// The union of the work's intervals, and the time from its first start to its last end.
  std::optional<double> busy_ms;
  std::optional<double> span_ms;

  /// The part of the work that the timer should wait for and does not.
  WorkCount missed;
  const Work* first_missed = nullptr;
  /// How long the GPU was busy with the rest.
  std::optional<double> covered_busy_ms;
  /// The longest kernel or copy among the missed work.
  const Activity* longest_missed = nullptr;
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

  std::optional<double> reported_ms;
  Truth truth;
  /// The launch that failed inside it.
  const Failure* failure = nullptr;
  /// Enough is known to call the run right if no rule objects.
  bool is_verifiable = true;
};

struct Timer {
  TimerKind kind{};
  const Location* start = nullptr;
  const Location* stop = nullptr;
  std::vector<Run> runs;
};

/// Gathers runs into timers by where they start and stop, in the order of their first runs.
std::vector<Timer> group_runs(std::vector<Run> runs);

}  // namespace gputrace
