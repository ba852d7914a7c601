// One measurement by a timer: its start, its stop, and the value that the program got.
#pragma once

#include <cstdint>
#include <optional>

#include "launcher/timeline/timeline.h"

namespace gputrace {

enum class TimerKind : std::uint8_t { cuda_event, opencl_event, host_clock };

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

struct Run {
  const Timeline* timeline = nullptr;
  const Stack* start_stack = nullptr;
  /// The call that ends the measurement.
  const Stack* stop_stack = nullptr;
  Nanos start_time = 0;
  Nanos stop_time = 0;
  std::uint32_t thread = 0;
  /// Equal to `thread`, unless one thread starts a host timer and another stops it.
  std::uint32_t stop_thread = 0;
  /// Absent when the run has no start.
  std::optional<WorkRange> range;

  /// The later of the two events, if it was recorded.
  const Mark* last_mark = nullptr;
  /// Null for a host timer.
  const Reading* reading = nullptr;
  /// Absent if the read failed.
  std::optional<double> reported_ms;
  /// The same interval was read again after it was found not ready.
  bool was_retried = false;
  bool counts_cpu_time = false;
  /// The run covers a harness's loop, whose iteration count may differ from run to run.
  bool is_a_harness_loop = false;
  /// Relevant calls may not have been recorded, so a missing wait or missing work proves nothing.
  bool lacks_calls = false;
  /// It gave a value, and all the calls in it were seen.
  bool is_whole = true;

  [[nodiscard]] TimerKind kind() const {
    if (reading == nullptr) return TimerKind::host_clock;
    return reading->api == Api::opencl ? TimerKind::opencl_event : TimerKind::cuda_event;
  }
};

}  // namespace gputrace
