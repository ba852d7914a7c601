// The ways in which a program may divide one timer's runs among the rows of a column.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "launcher/ties/pool.h"

namespace gputrace {

struct RowBlocks {
  Steps steps = 0;
  std::function<Block(std::uint32_t row)> block_at;
  /// Each row has all the runs so far.
  bool is_running = false;
};

/// Requires `rows` to be at least two, and the timer to have at least that many runs.
std::vector<RowBlocks> ways_to_share(const Candidate& timer, std::uint32_t rows);

}  // namespace gputrace
