// What one process's timers read in the traced run, in a form in which their runs can be given
// other lengths.
//
// A clock's reads form a chain on each thread. A read that stops a run is set to the run's start
// plus the new length. Any other read keeps its distance from the read before, so that times of CPU
// work do not change.
#pragma once

#include <span>
#include <vector>

#include "launcher/timers/discover/candidate.h"

namespace gputrace {

struct Lengths {
  const Candidate* timer = nullptr;
  /// One for each run.
  std::vector<double> milliseconds;
};

class TimerValues {
 public:
  /// The clocks are replayed where these timers read them, and where the user's code does.
  TimerValues(const Discovery& process, std::span<const Candidate* const> timers);

  [[nodiscard]] Lengths lengths_of(const Candidate& timer) const;
  /// Where one read stops several runs, the last in the list gets its length.
  void set(std::span<const Lengths> all);

  [[nodiscard]] const Discovery& process() const { return process_; }

  /// One for each of the timeline's clock reads.
  std::vector<bool> is_replayed;
  std::vector<std::int64_t> clocks;
  /// One for each of its OpenCL timestamps, and of its readings.
  std::vector<std::int64_t> timestamps;
  std::vector<float> intervals;

 private:
  const Discovery& process_;
};

}  // namespace gputrace
