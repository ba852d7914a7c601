// The figures that outputs show of a report's runs and lengths.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

using Time = std::optional<double> Times::*;

/// The known ones, in the order of the runs.
std::vector<double> values_of(std::span<const Measurement> runs, Time time);
std::vector<double> milliseconds_of(std::span<const Nanos> lengths);

Times medians_of(std::span<const Measurement> runs);

/// Nothing unless all the range's work has GPU times.
std::optional<Spread> gpu_spread_of(const RangeSummary& range);

struct RankTimes {
  int rank = 0;
  std::string host;
  std::size_t count = 0;
  Times medians;
};

/// By rank. Processes that have none are left out.
std::vector<RankTimes> ranks_of(const Report& report, std::span<const Measurement> runs,
                                std::span<const std::uint32_t> other_processes = {});

}  // namespace gputrace
