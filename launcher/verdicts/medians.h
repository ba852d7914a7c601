// Medians and spreads of a report's runs and durations, for the output formats.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

using Time = std::optional<double> Times::*;

/// The runs' values of `time` in order, skipping those that are unknown.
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

/// The times for each rank. Processes without a rank are left out.
std::vector<RankTimes> ranks_of(const Report& report, std::span<const Measurement> runs,
                                std::span<const std::uint32_t> other_processes = {});

}  // namespace gputrace
