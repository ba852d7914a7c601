// Gathers what the GPU did, by kernel and by kind of copy.
#pragma once

#include "launcher/timers/measure/timer.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

/// Fills in the report's kernels and copies.
void add_work_summaries(std::span<const Timeline* const> timelines, std::span<const Timer> timers,
                        Report& report);

}  // namespace gputrace
