// The state of the program's GPUs while it ran.
#pragma once

#include <istream>
#include <span>
#include <string>
#include <vector>

#include "launcher/timeline/ordering.h"

namespace gputrace {

inline constexpr Nanos sampling_period = 200'000'000;

struct ConditionSample {
  Nanos time = 0;
  /// NVML's reasons for the present clock rate.
  std::uint64_t throttle_bits = 0;
  unsigned sm_mhz = 0;
  unsigned other_processes = 0;
};

struct ConditionLog {
  /// In the order of time.
  std::vector<ConditionSample> samples;
  /// Why they end, or why there are none.
  std::string problem;
};

std::string line_of(const ConditionSample& sample);

/// A line that is not a sample is stored as the log's `problem`.
ConditionLog read_conditions(std::istream& lines);

struct Conditions {
  /// Zero if the conditions are unknown.
  std::size_t samples = 0;
  std::string unknown_because;
  /// What held the clock down, in at least a tenth of the samples.
  std::vector<std::string> throttle_reasons;
  /// The median number of processes that are not the program's.
  unsigned other_processes = 0;
  unsigned lowest_sm_mhz = 0;
  unsigned highest_sm_mhz = 0;
};

/// Includes one sampling period before and after, so that a short timer has a sample.
Conditions conditions_between(const ConditionLog& log, Nanos start, Nanos stop);

}  // namespace gputrace
