// A report, with its picture, in a file that any later release can read.
#pragma once

#include <filesystem>

#include "launcher/report/report.h"

namespace gputrace {

inline constexpr const char* trace_suffix = ".gputrace";

/// Closes the descriptor. Throws std::system_error.
void save_trace(const Report& report, int descriptor);

/// Whether the file starts as a trace does.
bool is_trace(const std::filesystem::path& file);

/// A trace that is cut short gives what is whole, and a gap. Throws std::runtime_error, with the
/// cause, for one that is corrupt, foreign or newer.
Report load_trace(const std::filesystem::path& file, bool with_picture);

}  // namespace gputrace
