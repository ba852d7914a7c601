// Something that gputrace could not see, and what to do about it.
#pragma once

#include <string>
#include <vector>

namespace gputrace {

struct Gap {
  std::string kind;
  std::string message;
  std::string remedy;
  /// Libraries probe for each API in turn, so it is no gap if some process used a GPU.
  bool is_a_probe = false;

  bool operator==(const Gap&) const = default;
};

/// Adds the gap unless the list has it already.
void add_once(std::vector<Gap>& gaps, const Gap& gap);

/// Whether the gap leaves the order of calls, and so the timers' verdicts, intact.
bool is_mild(const Gap& gap);

/// The kind of gap that leaves some printed numbers unread or unlisted.
inline constexpr const char* output_limit = "output-limit";
/// The same for a result file.
inline constexpr const char* result_file_gap = "result-file-limit";
/// The kind for a wait or a flush that `verify` could not add.
inline constexpr const char* place_dropped = "wait-dropped";
/// The kind for work that `verify --count-work` could not count.
inline constexpr const char* work_not_counted = "work-not-counted";
/// The kind for a file that `verify` has not left as one unaltered run would.
inline constexpr const char* files_changed = "files-changed";

}  // namespace gputrace
