// What each line of the user's code made the GPU do, and how long it held the host up.
#pragma once

#include <string>
#include <vector>

#include "launcher/timeline/timeline.h"

namespace gputrace {

/// A call that waits for the GPU, though that is not what the program made it for.
struct HiddenWait {
  /// In the program's own words: ".item()", "cudaFree".
  std::string cause;
  /// The line of a package that has it, or empty if it is in the user's line itself.
  std::string within;
  std::size_t count = 0;
  Nanos blocked = 0;
};

struct LineUse {
  Location location;
  /// Empty if it is unknown.
  std::string source;
  /// The sum over its kernels and transfers.
  Nanos gpu_time = 0;
  bool lacks_gpu_times = false;
  bool is_estimated = false;
  std::size_t launches = 0;
  std::uint64_t bytes_copied = 0;
  /// In all its waits, hidden or not.
  Nanos blocked = 0;
  /// The longest first.
  std::vector<HiddenWait> hidden_waits;
};

/// One entry for each line that submitted work or waited.
std::vector<LineUse> lines_of(const RecordedProcess& process, const Timeline& timeline,
                              const Sources& sources);

/// Adds up the entries for one line, and sorts them by file and line.
std::vector<LineUse> merge_lines(std::vector<LineUse> lines);

}  // namespace gputrace
