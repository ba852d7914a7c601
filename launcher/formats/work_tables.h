// The terminal's tables of timers, kernels and ranges.
#pragma once

#include "launcher/formats/page.h"
#include "launcher/symbols/kernel_names.h"
#include "launcher/verdicts/medians.h"
#include "launcher/verdicts/report.h"

namespace gputrace {

KernelNames kernel_names_in(const Report& report);

/// "1.2 ms (rank 1) to 1.9 ms (rank 3)", or nothing if fewer than two ranks have that time.
std::string spread_across(std::vector<RankTimes> ranks, Time time);

// Each table has at most `most` rows below its heading, and then says how many it has left out.
void add_timers(Page& page, const Report& report, std::size_t most);
void add_ranges(Page& page, const Report& report, std::size_t most);
/// Also lists every kind of copy.
void add_all_work(Page& page, const Report& report, std::size_t most);
/// The longest kernels and copies, by their calls within timers, with a row for each size of a
/// kernel.
void add_timed_work(Page& page, const Report& report, std::size_t most);

void add_distributions(Page& page, const Report& report, bool is_verbose);

}  // namespace gputrace
