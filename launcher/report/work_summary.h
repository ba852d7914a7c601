// Totals what the GPU did, by kernel, by kind of copy and by NVTX range.
#pragma once

#include "launcher/report/report.h"
#include "launcher/timers/ranges.h"

namespace gputrace {

/// Fills in the report's kernels and copies.
void add_work_summaries(std::span<const Timeline* const> timelines, Report& report);

std::vector<RangeSummary> summarize_ranges(const std::map<std::string, RangeTimes>& ranges);

}  // namespace gputrace
