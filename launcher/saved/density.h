// Limits the memory that loading a trace may take, relative to its file size. The reader refuses a
// trace over the limit, so that a small file cannot exhaust the machine. The writer keeps within
// the limit, so that all its traces can be opened.
#pragma once

#include <cstddef>
#include <string_view>

#include "launcher/saved/format.h"

namespace gputrace {

/// Roughly what a table takes once it is loaded and judged.
std::size_t memory_for(Section section, std::string_view message);

/// What all the tables of a file may take.
std::size_t most_memory_for(std::size_t file_size);

}  // namespace gputrace
