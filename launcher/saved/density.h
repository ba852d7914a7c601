// How much memory a trace may take for its size. The reader refuses a denser one, so that a small
// file cannot exhaust the machine. The writer keeps within the limit, so that its traces all open.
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
