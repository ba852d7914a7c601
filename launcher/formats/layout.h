// Arranges a report's slices and timers into rows in which nothing overlaps.
#pragma once

#include "launcher/verdicts/report.h"

namespace gputrace {

struct Row {
  enum class Kind : std::uint8_t { timers, ranges, host, queue };
  Kind kind{};
  std::uint32_t process = 0;
  std::string title;
  /// In the order of time, which starts at zero. A timer's `name` is its position in the report.
  std::vector<Slice> slices;
};

struct Layout {
  /// By process, and then by kind.
  std::vector<Row> rows;
  /// What was added to each process's times.
  std::vector<Nanos> shifts;
  /// Slices that would have needed too many rows.
  std::size_t left_out = 0;
};

Layout lay_out(const Report& report);

/// "rank 2 on node7" or "process 4711".
std::string title_of(const JobProcess& process);

}  // namespace gputrace
