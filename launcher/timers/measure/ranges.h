// What NVTX ranges add: names for timers, and GPU times of their own.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "launcher/timers/discover/work_sums.h"
#include "launcher/timers/measure/timer.h"

namespace gputrace {

struct RangeSummary {
  std::string name;
  std::vector<Nanos> lengths;
  /// The GPU's busy time in each occurrence whose work all has GPU times.
  std::vector<Nanos> busy;
  /// Sampling left some of that work out.
  bool is_estimated = false;
};

/// Adds the closed ranges of one timeline, by name. A range's work is what its thread, or a
/// framework's, submitted within it.
void measure_ranges(const Timeline& timeline, const WorkSums& sums,
                    std::map<std::string, RangeSummary>& ranges);

void name_timers(std::span<Timer> timers);

}  // namespace gputrace
