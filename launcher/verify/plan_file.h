// Writes the plan of waits and flushes for the interposer, and reads back their outcomes.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "trace/plan.h"

namespace gputrace {

/// Throws if it cannot.
void write_plan(std::span<const trace::PlannedPlace> places,
                const std::filesystem::path& trace_folder);

/// At least one for each place.
std::vector<trace::PlaceReport> read_outcomes(std::span<const trace::PlannedPlace> places,
                                              const std::filesystem::path& trace_folder);

std::vector<trace::LaunchReport> read_launches(const std::filesystem::path& trace_folder);

}  // namespace gputrace
